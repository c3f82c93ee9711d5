"""The command line: one thin module per command. This one sets up the process, before anything slow is imported."""

import gc
import os
import signal
import sys


def main() -> None:
    _hush_interrupts()
    sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", newline="")  # type: ignore[union-attr]
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from vidid.cli.commands import run  # noqa: PLC0415

    try:
        run(sys.argv[1:])
    finally:
        gc.freeze()  # spares the interpreter a last search of every module for garbage


def _hush_interrupts() -> None:
    """Ctrl-C ends the run with no traceback wherever it lands: in an import, a destructor or the shutdown too."""
    show, show_unraisable = sys.excepthook, sys.unraisablehook

    def unraisable(event: "sys.UnraisableHookArgs") -> None:
        if event.exc_type is KeyboardInterrupt:  # Python would drop it and go on
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.raise_signal(signal.SIGINT)
        show_unraisable(event)

    sys.excepthook = lambda kind, error, trace: None if kind is KeyboardInterrupt else show(kind, error, trace)
    sys.unraisablehook = unraisable
