"""`vidid fillin`"""

import os
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from vidid.atomic import digest
from vidid.chat import batch_label, open_chat
from vidid.chat.asking import Asker
from vidid.chat.backend import Kept
from vidid.chat.choosing import choose_describer
from vidid.cli import options as o
from vidid.cli.console import counted, printable
from vidid.cli.delivery import deliver
from vidid.cli.reporter import ConsoleReporter
from vidid.cli.runner import Runner
from vidid.clock import clock
from vidid.errors import InputError, Pending, UsageError
from vidid.fillin.asking import Footage, ask, overruled
from vidid.fillin.blanks import Line
from vidid.fillin.filling import Filler
from vidid.fillin.onscreen import OnScreen
from vidid.fillin.results import Filled, check_format, worded
from vidid.fillin.scripts import read_script
from vidid.media.stills import Stills
from vidid.models.registry import DISTILBERT, FILLIN
from vidid.outputs import Output
from vidid.progress import Reporter
from vidid.records import FilledLine, Source, distinct_tracks
from vidid.script.formats import FORMATS, chosen_format
from vidid.script.wording import callings
from vidid.settings import AUTO, Settings, describer_choice, is_chat
from vidid.stages.external import source_of
from vidid.store import layout
from vidid.store.journal import Journal
from vidid.store.location import locate
from vidid.view import Index, programme

DOUBTFUL = 0.6
"""Blanks less sure than this are listed for review."""
LISTED = 50


def fillin(
    script: Annotated[
        Path, Option(metavar="FILE", readable=False, help="In any format that vidid writes, or LSMDC's.")
    ],
    video: Annotated[
        Path | None, Argument(help="A video or its index folder. Without one, the text alone decides.", readable=False)
    ] = None,
    ids: Annotated[
        Literal["names", "film", "local"] | None, Option(help="How people are called.", show_default="names")
    ] = None,
    pronouns: Annotated[bool, Option("--pronouns", help="Take He and She for blanks too.")] = False,
    model: Annotated[Path | None, Option(metavar="FILE", help="A model from `vidid train fillin`.")] = None,
    describer: Annotated[
        str | None,
        Option(
            metavar="MODEL",
            help="Ask this chat model, named as for `describe`. Also VIDID_DESCRIBER.",
            show_default="small, which asks none",
        ),
    ] = None,
    describer_model: Annotated[
        str | None, Option(metavar="NAME", help="Which model of a server or a batch to ask.")
    ] = None,
    script_format: Annotated[
        str | None, Option("--format", metavar="|".join([*FORMATS, "lsmdc"]), help="lsmdc is a label file.")
    ] = None,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    encoding: o.Encoding = None,
    index_dir: o.IndexDir = None,
    device: o.OnDevice = "auto",
    force: o.NothingToForce = False,
    quiet: o.Quiet = False,
) -> None:
    # The answers are never stored, so --ids is not the index's setting.
    runner = Runner("fillin", {"index_dir": index_dir, "device": device, "force": force, "quiet": quiet})
    as_it_came = output and not script_format and output.suffix == script.suffix and output.suffix != ".jsonl"
    wanted = None if as_it_came else chosen_format(script_format, output, [*FORMATS, "lsmdc"])
    draft = read_script(script, pronouns, encoding, runner.reporter.notice)
    check_format(draft, wanted)
    if not any(line.spans for line in draft.lines):
        raise InputError(f"{script}: has no blanks. Write SOMEONE or [...] for each person, or try --pronouns.")
    films = list(draft.films())
    folder = index = None
    as_given = video
    if video:
        if len(films) > 1:
            raise UsageError(f"{script}: describes {len(films)} films. Leave out the video, or split the file.")
        video, folder = locate(video, index_dir)
        _check_times(draft.lines, script, source_of(video, folder.manifest()).duration)
    target = Output(output, overwrite, [folder, video, script, model], index_dir) if output else None
    if folder and as_given:
        runner.run([as_given], prints=False)  # an index folder need not be where its video's would be looked for
        index = Index(folder)
    asker = _asker(describer, describer_model, script, index, runner)
    try:
        asked = ask(films, _footage(index, video) if index and video else None, asker) if asker else None
    except Pending as waiting:
        ConsoleReporter(quiet=False).notice(printable(str(waiting)))
        return
    screen = OnScreen(index.everyone, index.all_tracks) if index else None
    people = callings(screen.people if screen else [])
    network = runner.models.open(FILLIN, str(model) if model else None)
    filler = Filler.of(network, runner.models.open(DISTILBERT), screen)
    lines: list[FilledLine] = []
    with runner.reporter.task("Filling in", len(draft.lines)) as advance:
        for number, film in enumerate(films):
            answers = filler.fill(film, advance if len(films) == 1 else None)
            if asked:
                answers = overruled(film, answers, asked[number], screen.people if screen else None)
            lines += worded(film, answers, ids or ("local" if wanted == "lsmdc" else "names"), people)
            advance(len(lines))
    deliver(Filled(draft, lines).written(wanted, programme(wanted or draft.format, index)), target)
    if asker and asker.usage.requests:
        runner.reporter.notice(f"The describer had {asker.usage}")
    _review(lines, runner.reporter)


def _asker(describer: str | None, model: str | None, script: Path, index: Index | None, runner: Runner) -> Asker | None:
    """Of the chat model that the command or the environment names. The index's own describer is never asked."""
    describer = describer_choice(describer)
    if describer == AUTO:
        chosen = choose_describer((index.settings if index else Settings()).preset, runner.models, runner.reporter)
        if announcement := chosen.announcement(film_seconds=0):
            runner.reporter.notice(announcement)
        describer = chosen.describer
    if not (describer and is_chat(describer)):
        return None
    source = (
        index.manifest.source if index else Source(str(script), 0, None, None, digest(os.fsencode(script.absolute())))
    )
    chat = open_chat(describer, model, True, batch_label(source), runner.models)
    kept: Kept = {}
    if index and os.access(index.path / layout.WORK, os.W_OK):
        kept = Journal(index.path / layout.ANSWERS, str)
    return Asker(chat, kept, runner.reporter, runner.reporter.warning)


def _footage(index: Index, video: Path) -> Footage:
    return Footage(
        film=index.manifest.source.fingerprint,
        seconds=index.shots[-1].end,
        picture_size=index.folder.picture(index.shots[0].keyframes[0].thumbnail).size,
        still=Stills(video).at,
        load=index.folder.picture,
        people=index.everyone,
        tracks=distinct_tracks(index.tracks, index.bodies),
        dialogue=index.folder.optional(layout.TRANSCRIPT) or index.dialogue,
    )


def _check_times(lines: list[Line], script: Path, duration: float) -> None:
    for number, line in enumerate(lines, 1):
        if line.start is None:
            raise InputError(f"{script}: line {number} has no time to find in the video. Add times, or leave it out.")
        if duration and line.start >= duration:
            raise InputError(
                f"{script}: line {number} starts at {clock(line.start)}, past the video's end at {clock(duration)}. "
                "Is it this video's script?"
            )


def _review(lines: list[FilledLine], reporter: Reporter) -> None:
    blanks = [(number, line, blank) for number, line in enumerate(lines, 1) for blank in line.blanks]
    doubtful = [entry for entry in blanks if entry[2].confidence < DOUBTFUL]
    reporter.notice(f"{counted(len(blanks), 'blank')} filled, {len(doubtful)} to review")
    for number, line, blank in doubtful[:LISTED]:
        place = f"line {number}" if line.start is None else clock(line.start)
        a, b = blank.span
        text = " ".join(f"{line.text[:a]}«{line.text[a:b]}»{line.text[b:]}".split())
        reporter.notice(f"  {place}  {blank.confidence:.2f}  {text}")
    if doubtful[LISTED:]:
        reporter.notice(f"  and {len(doubtful) - LISTED} more: --format jsonl gives every confidence")
