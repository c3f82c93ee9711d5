"""The one way to ask a chat model: texts, pictures and a JSON schema go in, and JSON comes out."""

import re
from importlib import import_module
from pathlib import Path

from vidid.chat.backend import Chat, Choice
from vidid.errors import UsageError
from vidid.models.loader import Models
from vidid.records import Source

BACKENDS = {
    "http://": "vidid.chat.server:Server",
    "https://": "vidid.chat.server:Server",
    "batch:": "vidid.chat.batch:BatchFolder",
    "transformers:": "vidid.chat.checkpoint:Checkpoint",
    "onnx:": "vidid.chat.local:Local",
}
"""How a describer's name begins, and the class for it. They are named in strings since `openai` is slow to import."""
NAME_LETTERS = 40
"""Of a video's name, in the names of its batch files."""


def batch_label(source: Source) -> str:
    name = re.sub(r"[^\w-]+", "_", Path(source.path).stem)[:NAME_LETTERS]
    return f"{name}-{source.fingerprint[:8]}"


def open_chat(describer: str, model: str | None, may_send: bool, label: str, models: Models) -> Chat:
    """Contacts nothing and loads nothing. `Choice` says what the arguments mean."""
    for prefix, backend in BACKENDS.items():
        if describer.lower().startswith(prefix):
            module, name = backend.split(":")
            return getattr(import_module(module), name)(Choice(describer, model, may_send, label, models))
    raise UsageError(f"{describer}: a chat model is named by a URL, batch:DIR, onnx:MODEL or transformers:MODEL.")
