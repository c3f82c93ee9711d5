"""The table of commands, and running one. Only the module of the command that is asked for is imported."""

import sys
from importlib import import_module
from typing import Annotated

import typer

from vidid.cli import console
from vidid.cli.help import Command, Group
from vidid.errors import VididError, unexpected, was_interrupted
from vidid.version import __version__

COMMANDS = {
    "index": "Run every stage that is missing or stale, and print each index folder's path.",
    "extract": "Find shots, keyframes, faces, people and speech.",
    "describe": "Write the audio-description script.",
    "fillin": "Say who each SOMEONE, Someone's or [...] in a script is.",
    "link": "List who and what is seen and spoken of.",
    "transcribe": "Write captions from the sound of a video or a sound file.",
    "captions": "Write the index's captions as they now stand, with corrections, speakers and music.",
    "search": "Find moments by what is seen, said, described or written on screen. Exit status 1 if there are none.",
    "list": "Give a catalogue record for each item, as a table, JSONL, CSV or PBCore.",
    "review": "Finish a video's script and people in the browser, or search a folder of them. Prints the address.",
    "report": "Write one read-only HTML page of the index beside the video, and print its path.",
    "audit": "Say which videos need description, of what kind and why, and how far each has come.",
    "check": "Find what a script or captions get wrong or leave out. Exit status 1 if there is an error.",
    "narrate": "Speak the script in the film's gaps, and add it as a track for the visually impaired.",
    "publish": "Write a folder for each video, with an accessible player and every file that a platform needs.",
    "doctor": "Report the runtime, the device really in use, the models and the cache, or test them.",
    "people": "See, name and correct the people in a video.",
    "speakers": "See, name and correct who speaks.",
    "entities": "See, correct and remove the animals, things and places.",
    "script": "Take in your edits to a script, or convert one.",
    "models": "See which models are ready, or fetch them ahead of time.",
    "eval": "Score output against labels.",
    "train": "Train a model. Needs the `train` extra.",
}
"""Each has a module of its name, with a function of its name or, if it has subcommands, an `app`."""
PANELS = dict.fromkeys(("eval", "train"), "For research")
INTERRUPTED_STATUS = 130


def run(arguments: list[str]) -> None:
    # --debug is taken anywhere before "--", and so belongs to no one command.
    flags = arguments[: arguments.index("--") if "--" in arguments else None]
    console.debug = "--debug" in flags
    arguments = [each for each in flags if each != "--debug"] + arguments[len(flags) :]
    try:
        _app(next((each for each in arguments if each in COMMANDS), None))(arguments, prog_name="vidid")
    except Exception as error:
        if was_interrupted(error):
            sys.exit(INTERRUPTED_STATUS)
        if console.debug:
            raise
        console.complain("error", str(error) if isinstance(error, VididError) else unexpected(error))
        sys.exit(getattr(error, "exit_status", VididError.exit_status))


def _app(wanted: str | None) -> typer.Typer:
    """The commands that are not wanted are there by name alone, for the help and for "Did you mean"."""
    app = typer.Typer(
        cls=Group,
        callback=_about,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, summary in COMMANDS.items():
        module = import_module(f"vidid.cli.{name}") if name == wanted else None
        if subcommands := getattr(module, "app", None):
            app.add_typer(subcommands, name=name, cls=Group, help=summary, rich_help_panel=PANELS.get(name))
        else:
            function = getattr(module, name, lambda: None)
            app.command(name, cls=Command, help=summary, rich_help_panel=PANELS.get(name))(function)
    return app


def _version(wanted: bool) -> None:
    if wanted:
        print(f"vidid {__version__}")
        raise typer.Exit


def _about(
    version: Annotated[bool, typer.Option("--version", callback=_version, help="Print the version.")] = False,
    debug: Annotated[bool, typer.Option("--debug", help="With any command: show a failure's traceback.")] = False,
) -> None:
    """Write audio description that says who does what, and index who and what is in a video."""
