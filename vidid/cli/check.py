"""`vidid check`"""

from pathlib import Path
from typing import Annotated

import typer

from vidid.cli import options as o
from vidid.cli.console import counted, emit, printable
from vidid.cli.reporter import ConsoleReporter
from vidid.clock import clock
from vidid.errors import UsageError
from vidid.media.subtitles import read_subtitles
from vidid.script.check import NEED_PICTURE, NEED_SPEECH, RULES, UNKNOWN_FILM, Subject
from vidid.script.check import check as find_faults
from vidid.script.formats import read_descriptions
from vidid.speech.cues import speech
from vidid.view import Index


def check(
    script: Annotated[Path, typer.Argument(help="A script in any format that vidid writes.", readable=False)],
    subs: Annotated[Path | None, typer.Option(metavar="FILE", help="The film's subtitles.", readable=False)] = None,
    video: Annotated[
        Path | None,
        typer.Option("--video", metavar="VIDEO", help="An indexed video: what it says and shows.", readable=False),
    ] = None,
    encoding: o.Encoding = None,
    subs_encoding: o.SubsEncoding = None,
    wpm: o.Wpm = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="RULE", help=f"One of {', '.join(RULES)}.")] = None,
    index_dir: o.IndexDir = None,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    o.changes({"subs_encoding": subs_encoding})
    ignored = {rule for each in ignore or () for rule in each.split(",")}
    if unknown := sorted(ignored - RULES.keys()):
        raise UsageError(f"--ignore {unknown[0]}: no such rule. The rules are {', '.join(RULES)}.")
    reporter = ConsoleReporter(quiet)
    settings, film = o.DEFAULT, UNKNOWN_FILM
    lines = read_descriptions(script, encoding, reporter.notice)
    spoken = speech(read_subtitles(subs, subs_encoding, reporter.notice), []) if subs else []
    if video:
        index = Index.of(video, index_dir)
        settings, film = index.settings, index.film
        spoken += [each for each in index.dialogue if not (subs and each.text)]
        if not film.is_current and "untold" not in ignored:
            reporter.warning(f"{video}: this version finds more of its writing. Run `vidid index --upgrade` on it.")
    else:
        if not subs:
            ignored |= _skip(NEED_SPEECH, ignored, "--subs or --video", reporter)
        ignored |= _skip(NEED_PICTURE, ignored, "--video", reporter)
    subject = Subject(lines, sorted(spoken, key=lambda each: each.start), settings.changed({"wpm": wpm}).wpm, film)
    findings = find_faults(subject, [rule for rule in RULES if rule not in ignored])
    for each in findings:
        if json:
            emit(each)
        else:
            print(f"{clock(each.start)}  {each.severity}  {each.rule}: {printable(each.message)}")
    errors = sum(each.severity == "error" for each in findings)
    reporter.notice(
        f"{counted(len(lines), 'line')}: {counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}"
    )
    raise typer.Exit(1 if errors else 0)


def _skip(rules: tuple[str, ...], ignored: set[str], flags: str, reporter: ConsoleReporter) -> set[str]:
    """A rule that could not be checked is named, so that it is not taken to have passed."""
    if skipped := [rule for rule in rules if rule not in ignored]:
        reporter.warning(f"skipped {', '.join(skipped)}: give {flags} to check them")
    return set(skipped)
