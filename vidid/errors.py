"""Failures that the user can act on. Each message says which file, what is wrong and what to do."""

DAMAGED_STATUS = 4
"""With which an export says that a checkpoint's files cannot be parsed, and so should be fetched again."""


class VididError(Exception):
    """The base of every error that vidid raises on purpose."""

    exit_status = 3


class InputError(VididError):
    """A video, subtitle file, script or index folder cannot be used."""


class ModelError(VididError):
    """A model cannot be fetched, exported or run on the device asked for."""


class DeviceFull(ModelError):
    """A network has run out of memory."""


class Pending(VididError):
    """Work waits for answers that come from outside. The message says which file to answer."""

    exit_status = 0


class DescriberError(InputError):
    """A chat model gave nothing that can be used. It fails one video, and not the run."""


class UsageError(VididError):
    """The arguments contradict each other or are out of range."""

    exit_status = 2


def was_interrupted(error: BaseException) -> bool:
    """Whether Ctrl-C is behind the error. A native library that was loading calls it an ImportError."""
    return isinstance(error, KeyboardInterrupt) or (error.__cause__ is not None and was_interrupted(error.__cause__))


def unexpected(error: BaseException) -> str:
    """One line for a failure that has no message of ours."""
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__} ({error}). Run it with --debug to see where."


class Conflict(InputError):
    """What an edit is about has been changed elsewhere since the user saw it."""
