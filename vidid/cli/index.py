"""`vidid index`"""

from pathlib import Path
from typing import Annotated, Literal

import typer
from msgspec import Struct

from vidid.cli import options as o
from vidid.cli.console import complain, counted, emit
from vidid.cli.staged import Runner
from vidid.errors import InputError, UsageError
from vidid.media.files import videos_under
from vidid.store.location import is_index


class Result(Struct):
    video: str
    index: str | None
    status: Literal["indexed", "unchanged", "partial", "failed", "pending"]
    error: str | None
    warnings: list[str]


def index(
    paths: Annotated[list[Path], typer.Argument(help="Videos, folders of them, or index folders.", readable=False)],
    subs: o.Subs = None,
    no_subs: o.NoSubs = False,
    subs_lang: o.SubsLang = None,
    describe: Annotated[
        bool | None,
        typer.Option("--describe/--no-describe", help="Write the script too.", rich_help_panel="Script"),
    ] = None,
    ids: o.Ids = None,
    extended: o.Extended = None,
    wpm: o.Wpm = None,
    start_timecode: o.StartTimecode = None,
    face_rate: o.FaceRate = None,
    person_distance: o.PersonDistance = None,
    describer: o.Describer = None,
    describer_model: o.DescriberModel = None,
    image_model: o.ImageModel = None,
    kind: o.Kind = None,
    vocabulary: o.Vocabulary = None,
    inference: o.Infer = None,
    mentions: o.Mentions = None,
    index_dir: o.IndexDir = None,
    device: o.OnDevice = "auto",
    force: o.Force = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the work to do, and do none.")] = False,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """Run every stage that is missing or stale, and print each index folder's path."""
    runner = Runner("index", locals())
    videos = [video for path in paths for video in _videos(path, runner)]
    if subs and len(videos) > 1:
        raise UsageError(f"--subs names one video's subtitles, and there are {len(videos)} videos. Leave it out.")
    failed = []
    for video in videos:
        result = _index(video, runner, dry_run)
        if json:
            emit(result)
        elif result.status != "failed":
            print(result.index, flush=True)
        if result.error:
            complain("error", result.error)
            failed.append(video)
    if len(videos) > 1:
        names = "".join(f"\n  {video}" for video in failed)
        runner.reporter.notice(f"{counted(len(videos), 'video')}, {len(failed)} failed{names}")
    if failed:
        raise typer.Exit(InputError.exit_status)


def _videos(path: Path, runner: Runner) -> list[Path]:
    if not path.is_dir() or is_index(path):
        return [path]
    videos = list(videos_under(path))
    if not videos:
        runner.reporter.warning(f"{path}: no videos in this folder")
    return videos


def _index(video: Path, runner: Runner, dry_run: bool) -> Result:
    try:
        video, folder = runner.locate(video)
        outcome = runner.run(video, folder)
    except InputError as error:
        return Result(str(video.absolute()), None, "failed", str(error), [])
    result = Result(str(video), str(folder.path), "unchanged", None, outcome.warnings)
    if outcome.ran:
        result.status = "pending" if dry_run else "partial" if outcome.partial else "indexed"
    return result
