"""Audio description that says who does what, and an index of who and what is in a video."""

from vidid.api import Index, index, open_index
from vidid.errors import InputError, ModelError, UsageError, VididError
from vidid.version import __version__

__all__ = [
    "Index",
    "InputError",
    "ModelError",
    "UsageError",
    "VididError",
    "__version__",
    "index",
    "open_index",
]
