"""`vidid check`"""

from pathlib import Path
from typing import Annotated

import typer

from vidid.cli import options as o
from vidid.cli.console import counted, emit, printable
from vidid.cli.reporter import ConsoleReporter
from vidid.clock import clock
from vidid.errors import UsageError
from vidid.intervals import spans
from vidid.media.container import require_picture
from vidid.media.files import MEDIA_SUFFIXES
from vidid.media.subtitles import read_subtitles
from vidid.records import Cue, Description, Speech
from vidid.script import caption_check
from vidid.script.check import NEED_PICTURE, NEED_SPEECH, RULES, UNKNOWN_FILM, Finding, Subject
from vidid.script.check import check as find_faults
from vidid.script.formats import read_descriptions
from vidid.speech.cues import speech, without_overruns
from vidid.store import layout
from vidid.view import Index

ALL_RULES = RULES | caption_check.RULES


def check(
    script: Annotated[
        Path, typer.Argument(help="A script in any format that vidid writes, or captions.", readable=False)
    ],
    captions: Annotated[
        bool, typer.Option("--captions", help="Check it as captions. It may then be an indexed video, for its own.")
    ] = False,
    subs: Annotated[Path | None, typer.Option(metavar="FILE", help="The film's subtitles.", readable=False)] = None,
    video: Annotated[
        Path | None,
        typer.Option("--video", metavar="VIDEO", help="An indexed video: what it says and shows.", readable=False),
    ] = None,
    encoding: o.Encoding = None,
    subs_encoding: o.SubsEncoding = None,
    wpm: o.Wpm = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="RULE", help=f"One of {', '.join(ALL_RULES)}.")] = None,
    index_dir: o.IndexDir = None,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    o.changes({"subs_encoding": subs_encoding})
    ignored = {rule for each in ignore or () for rule in each.split(",")}
    if unknown := sorted(ignored - ALL_RULES.keys()):
        raise UsageError(f"--ignore {unknown[0]}: no such rule. The rules are {', '.join(ALL_RULES)}.")
    reporter = ConsoleReporter(quiet)
    is_film = script.is_dir() or script.suffix.lower() in MEDIA_SUFFIXES
    film = script if captions and is_film else video
    index = Index.of(film, index_dir) if film else None
    spoken = speech(without_overruns(read_subtitles(subs, subs_encoding, reporter.notice)), []) if subs else []
    if index:
        spoken += [each for each in index.dialogue if not (subs and each.text)]
    lines = [] if captions else read_descriptions(script, encoding, reporter.notice)
    if captions or caption_check.are_captions(lines, spoken):
        if not captions:
            reporter.notice(f"{script} has the words that are spoken, so it is checked as captions")
            cues = sorted((Cue(line.start, line.end, line.text) for line in lines), key=lambda cue: cue.start)
        else:
            cues = index.captions if index and is_film else read_subtitles(script, encoding, reporter.notice)
        if not (subs or index):
            ignored |= _skip(caption_check.NEED_SPEECH, ignored, "--subs or --video", reporter)
        heard = index.folder.read(layout.VOICED) if index else spoken
        rules = [rule for rule in caption_check.RULES if rule not in ignored]
        findings = caption_check.check_captions(cues, spans(heard), rules)
        checked = counted(len(cues), "cue")
    else:
        if not (subs or index):
            ignored |= _skip(NEED_SPEECH, ignored, "--subs or --video", reporter)
        findings = _of_script(lines, spoken, index, wpm, ignored, reporter)
        checked = counted(len(lines), "line")
    for each in findings:
        if json:
            emit(each)
        else:
            print(f"{clock(each.start)}  {each.severity}  {each.rule}: {printable(each.message)}")
    errors = sum(each.severity == "error" for each in findings)
    reporter.notice(f"{checked}: {counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}")
    raise typer.Exit(1 if errors else 0)


def _of_script(
    lines: list[Description],
    spoken: list[Speech],
    index: Index | None,
    wpm: int | None,
    ignored: set[str],
    reporter: ConsoleReporter,
) -> list[Finding]:
    settings, film = o.DEFAULT, UNKNOWN_FILM
    if index:
        require_picture(index.manifest.source)
        settings, film = index.settings, index.film
        if not film.is_current and "untold" not in ignored:
            video = index.manifest.source.path
            reporter.warning(f"{video}: this version finds more of its writing. Run `vidid index --upgrade` on it.")
    else:
        ignored = ignored | _skip(NEED_PICTURE, ignored, "--video", reporter)
    subject = Subject(lines, sorted(spoken, key=lambda each: each.start), settings.changed({"wpm": wpm}).wpm, film)
    return find_faults(subject, [rule for rule in RULES if rule not in ignored])


def _skip(rules: tuple[str, ...], ignored: set[str], flags: str, reporter: ConsoleReporter) -> set[str]:
    """A rule that could not be checked is named, so that it is not taken to have passed."""
    if skipped := [rule for rule in rules if rule not in ignored]:
        reporter.warning(f"skipped {', '.join(skipped)}: give {flags} to check them")
    return set(skipped)
