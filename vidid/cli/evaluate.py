"""`vidid eval`"""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from vidid.api import open_index
from vidid.cli import options as o
from vidid.cli.console import emit

app = typer.Typer(no_args_is_help=True, help="Score output against labels.")


def _report(score: msgspec.Struct, json: bool) -> None:
    if json:
        emit(score)
    else:
        print("\n".join(f"{name:<10} {value}" for name, value in msgspec.structs.asdict(score).items()))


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
