"""Audio description that says who does what, and an index of who and what is in a video."""

from importlib import import_module

from vidid.errors import InputError, ModelError, UsageError, VididError
from vidid.version import __version__

TYPE_CHECKING = False  # importing `typing` would delay every command
if TYPE_CHECKING:
    from vidid import records
    from vidid.api import Index, index, open_index

__all__ = [
    "Index",
    "InputError",
    "ModelError",
    "UsageError",
    "VididError",
    "__version__",
    "index",
    "open_index",
    "records",
]


def __getattr__(name: str) -> object:
    """The API is imported on first use, so that `vidid --help` does without it."""
    if name not in __all__:
        raise AttributeError(f"module 'vidid' has no attribute {name!r}")
    return import_module("vidid.records") if name == "records" else getattr(import_module("vidid.api"), name)


def __dir__() -> list[str]:
    return __all__
