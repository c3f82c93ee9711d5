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

app = typer.Typer(no_args_is_help=True)


@app.command()
def fillin(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The ONNX file to write.")],
    corpora: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Holds tvr.tar.xz, film_plots.tar.xz and litbank.tar.xz.")
    ] = None,
    lsmdc: Annotated[
        tuple[Path, Path] | None, typer.Option(metavar="BLANKS LABELS", help="LSMDC's *_blank.csv and its labels.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    overwrite: o.Overwrite = False,
    encoding: o.Encoding = None,
    device: o.OnDevice = "auto",
    quiet: o.Quiet = False,
) -> None:
    """Train the model behind `vidid fillin`. With --corpora and seed 0 it is the one that ships."""
    if not (corpora or lsmdc):
        raise UsageError("there is nothing to train on. Give --corpora, --lsmdc or both.")
    if not find_spec("torch"):
        raise UsageError("training needs vidid's `train` extra: pip install '.[train]'")
    if not output.parent.is_dir():
        raise InputError(f"{output.parent}: no such folder")
    target = Output(output, overwrite, lsmdc or ())
    from vidid.training import corpora as public  # noqa: PLC0415
    from vidid.training import lsmdc as signed  # noqa: PLC0415
    from vidid.training.fillin import train  # noqa: PLC0415

    reporter = ConsoleReporter(quiet)
    documents = [*(public.load(corpora) if corpora else ()), *(signed.load(*lsmdc, encoding) if lsmdc else ())]
    with target.replacing() as path:
        scores = train(documents, path, seed, Models(device, reporter), reporter)
    for corpus, score in scores.items():
        reporter.notice(f"{corpus}: Class accuracy {score.class_} from text alone, on the test part")
    print(output)
