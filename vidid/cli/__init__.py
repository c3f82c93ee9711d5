"""The command line: one thin module per command."""

import os
import sys
from typing import Annotated

import typer

from vidid.cli import (
    check,
    console,
    describe,
    doctor,
    evaluate,
    extract,
    fillin,
    index,
    link,
    models,
    narrate,
    people,
    report,
    script,
    search,
    train,
)
from vidid.errors import VididError, unexpected
from vidid.version import __version__

RESEARCH = "For research"

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
STAGE_COMMANDS = (index.index, extract.extract, describe.describe, fillin.fillin, link.link)
for command in (*STAGE_COMMANDS, search.search, report.report, check.check, narrate.narrate, doctor.doctor):
    app.command()(command)
app.add_typer(people.app, name="people")
app.add_typer(script.app, name="script")
app.add_typer(models.app, name="models")
app.add_typer(evaluate.app, name="eval", rich_help_panel=RESEARCH)
app.add_typer(train.app, name="train", rich_help_panel=RESEARCH)


def _version(wanted: bool) -> None:
    if wanted:
        print(f"vidid {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
    debug: Annotated[bool, typer.Option("--debug", help="With any command: show a failure's traceback.")] = False,
) -> None:
    """Write audio description that says who does what, and index who and what is in a video."""


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="")  # type: ignore[union-attr]
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    run(sys.argv[1:])


def run(arguments: list[str]) -> None:
    # --debug is taken anywhere before "--", and so belongs to no one command.
    flags = arguments[: arguments.index("--") if "--" in arguments else None]
    console.debug = "--debug" in flags
    try:
        app([each for each in flags if each != "--debug"] + arguments[len(flags) :], prog_name="vidid")
    except Exception as error:
        if console.debug:
            raise
        console.complain("error", str(error) if isinstance(error, VididError) else unexpected(error))
        sys.exit(getattr(error, "exit_status", VididError.exit_status))
