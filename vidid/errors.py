"""Failures that the user can act on. Each message says which file, what is wrong and what to do."""


class VididError(Exception):
    """The base of every error that vidid raises on purpose."""

    exit_status = 3


class InputError(VididError):
    """A video, subtitle file, script or index folder cannot be used."""


class ModelError(VididError):
    """A model cannot be fetched, exported or run on the device asked for."""


class UsageError(VididError):
    """The arguments contradict each other or are out of range."""

    exit_status = 2
