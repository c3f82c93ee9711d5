"""The command line: one thin module per command."""

import os
import sys
from typing import Annotated

import typer

from vidid.cli import (
    check,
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
    script,
    train,
)
from vidid.cli.console import complain
from vidid.errors import VididError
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
for command in (*STAGE_COMMANDS, check.check, narrate.narrate, doctor.doctor):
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
) -> None:
    """Write audio description that says who does what, and index who and what is in a video."""


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="")  # type: ignore[union-attr]
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        app(prog_name="vidid")
    except VididError as error:
        complain("error", str(error))
        sys.exit(error.exit_status)
