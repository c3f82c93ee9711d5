"""`vidid train`"""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from vidid.cli import options as o
from vidid.cli.reporter import ConsoleReporter
from vidid.errors import InputError, UsageError
from vidid.models.loader import Models
from vidid.outputs import Output
from vidid.view import Index

app = typer.Typer(no_args_is_help=True)


@app.command()
def fillin(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The ONNX file to write.")],
    corpora: Annotated[Path | None, typer.Option(metavar="DIR", help="Holds tvr.tar.xz and film_plots.tar.xz.")] = None,
    lsmdc: Annotated[
        tuple[Path, Path] | None, typer.Option(metavar="BLANKS LABELS", help="LSMDC's *_blank.csv and its labels.")
    ] = None,
    script: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A script whose people are PERSON1 and so on, or a folder of them."),
    ] = None,
    film: Annotated[
        list[Path] | None,
        typer.Option(metavar="VIDEO", help="A video that a chat describer has described, or its index folder."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    overwrite: o.Overwrite = False,
    encoding: o.Encoding = None,
    index_dir: o.IndexDir = None,
    device: o.OnDevice = "auto",
    quiet: o.Quiet = False,
) -> None:
    """Train the model behind `vidid fillin`. Text teaches it to link blanks, and films to use the picture."""
    if not (corpora or lsmdc or script):
        raise UsageError("there is no text to train on. Give --corpora, --lsmdc or --script.")
    if not find_spec("torch"):
        raise UsageError("training needs vidid's `train` extra: pip install '.[train]'")
    if not output.parent.is_dir():
        raise InputError(f"{output.parent}: no such folder")
    scripts = [path for given in script or () for path in (sorted(given.iterdir()) if given.is_dir() else [given])]
    target = Output(output, overwrite, [*(lsmdc or ()), *scripts, *(film or ())], index_dir)
    from vidid.training import corpora as public  # noqa: PLC0415
    from vidid.training import described  # noqa: PLC0415
    from vidid.training import lsmdc as signed  # noqa: PLC0415
    from vidid.training.fillin import train  # noqa: PLC0415

    reporter = ConsoleReporter(quiet)
    films = [described.read_film(Index.of(video, index_dir)) for video in film or ()]
    documents = described.read_scripts(scripts, encoding)
    if corpora:
        documents += public.load(corpora)
    if lsmdc:
        documents += signed.load(*lsmdc, encoding)
    with target.replacing() as path:
        scores = train(documents, films, path, seed, Models(device, reporter), reporter)
    for corpus, score in scores.items():
        reporter.notice(f"{corpus}: Class accuracy {score.class_} from text alone, on the test part")
    print(output)
