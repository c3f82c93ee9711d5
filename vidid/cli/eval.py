"""`vidid eval`"""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from vidid.api import open_index
from vidid.cli import options as o
from vidid.cli.console import complain, emit
from vidid.errors import InputError
from vidid.records import SET_LINES

app = typer.Typer(no_args_is_help=True)


def _report(score: msgspec.Struct, json: bool) -> None:
    if json:
        emit(score)
    else:
        for name, value in msgspec.to_builtins(score).items():
            parts = (
                "  ".join(f"{part} {number}" for part, number in value.items()) if isinstance(value, dict) else value
            )
            print(f"{name:<10} {parts}")


@app.command()
def people(
    gold: Annotated[Path, typer.Argument(help="JSONL: time, a point x and y inside a face, and person.")],
    video: o.Video,
    index_dir: o.IndexDir = None,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """B³ precision, recall and F1, from 0 to 1, of an index's people. A face not found is a miss."""
    from vidid.media.text import read_records
    from vidid.metrics.people import LabelledFace, score_people

    tracks = open_index(video, index_dir=index_dir).tracks
    _report(score_people(read_records(gold, LabelledFace), tracks), json)


@app.command()
def fillin(
    gold: Annotated[Path, typer.Argument(help="An LSMDC label file, or JSONL with `blanks` or `people`.")],
    pred: Annotated[Path, typer.Argument(help="The same lines as predicted.")],
    sets: Annotated[
        Path | None, typer.Option(metavar="FILE", help="One set's clip ids a line.", show_default="each five lines")
    ] = None,
    json: o.Json = False,
) -> None:
    """Same, Diff, Class and Inst accuracy in percent, as LSMDC's official scorer gives them."""
    from vidid.metrics.fillin import score_fillin
    from vidid.metrics.id_files import paired_sets

    _report(score_fillin(paired_sets(gold, pred, sets)), json)


@app.command()
def captions(
    gold: Annotated[Path, typer.Argument(help="A script with ids such as PERSON1, in any format that fillin reads.")],
    pred: Annotated[Path, typer.Argument(help="A script with as many lines.")],
    json: o.Json = False,
) -> None:
    """BLEU-4, METEOR and CIDEr-D over sets of five lines, under the best permutation of ids."""
    from vidid.fillin.scripts import read_script
    from vidid.metrics.captions import score_captions

    truth, guess = read_script(gold), read_script(pred)
    if len(truth.lines) != len(guess.lines):
        raise InputError(f"{pred}: has {len(guess.lines)} lines, and {gold} has {len(truth.lines)}")
    sets = [film[k : k + SET_LINES] for film in truth.films() for k in range(0, len(film), SET_LINES)]
    predicted = (line.text for line in guess.lines)
    score = score_captions(
        [[x.text for x in each] for each in sets], [[next(predicted) for _ in each] for each in sets]
    )
    if score.meteor is None:
        complain("warning", "METEOR is left out: it needs Java, which is not installed")
    _report(score, json)


@app.command()
def coref(
    key: Annotated[Path, typer.Argument(help="A CoNLL file, or JSONL like mentions.jsonl.")],
    response: Annotated[Path, typer.Argument(help="The same, as predicted.")],
    json: o.Json = False,
) -> None:
    """MUC, B³, CEAFe and their mean in percent, as the CoNLL reference scorer gives them."""
    from vidid.metrics.coref import read_chains, score_coref

    _report(score_coref(read_chains(key), read_chains(response)), json)


@app.command()
def labels(
    gold: Annotated[Path, typer.Argument(help="JSONL: an entity, and a keyframe's time or a shot.")],
    pred: Annotated[Path, typer.Argument(help="An index's labels.jsonl.")],
    json: o.Json = False,
) -> None:
    """Precision, recall and F1 of keyframe labels, in percent."""
    from vidid.media.text import read_records
    from vidid.metrics.labels import ShotLabel, score_labels

    _report(score_labels(read_records(gold, ShotLabel), read_records(pred, ShotLabel, may_be_empty=True)), json)
