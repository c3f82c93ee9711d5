"""Any image-text checkpoint, through transformers. It needs the `transformers` extra."""

from functools import lru_cache
from importlib.util import find_spec
from threading import Event
from typing import Any

from vidid.chat.backend import Choice, Kept, LiveChat, Prompt, Reply
from vidid.chat.completions import complaint
from vidid.errors import ModelError
from vidid.settings import Device

MAX_TOKENS = 4096
EXTRA = ("torch", "torchvision", "transformers")
"""The packages of the `transformers` extra."""


class Checkpoint(LiveChat):
    def __init__(self, choice: Choice) -> None:
        self.name = choice.describer.removeprefix("transformers:")
        self._models = choice.models

    def identity(self, kept: Kept, may_contact: bool) -> str:
        return f"transformers {self.name}"

    def reply(self, prompt: Prompt, abandoned: Event) -> Reply:
        processor, model = _loaded(self.name, self._models.wanted)
        try:
            inputs = processor.apply_chat_template(
                _messages(prompt), add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
            ).to(model.device, model.dtype)
            output = model.generate(**inputs, max_new_tokens=MAX_TOKENS, do_sample=False)
        except (RuntimeError, ValueError, IndexError) as error:  # out of memory, or of context
            return Reply(f"the model failed ({complaint(error)})", "error")
        tokens_in = inputs["input_ids"].shape[1]
        tokens = output[0, tokens_in:]
        text = processor.decode(tokens, skip_special_tokens=True)
        return Reply(text, "cut" if len(tokens) == MAX_TOKENS else "whole", tokens_in, len(tokens))


def _messages(prompt: Prompt) -> list[dict[str, Any]]:
    """The instructions open the user's message, since some chat templates have no place for a system message."""
    content = [
        {"type": "text", "text": f"{part}\n"} if isinstance(part, str) else {"type": "image", "image": part}
        for part in (prompt.system, *prompt.parts)
    ]
    return [{"role": "user", "content": content}]


@lru_cache(maxsize=1)
def _loaded(name: str, wanted: Device) -> tuple[Any, Any]:
    """Kept for the next stage and the next video."""
    try:
        from transformers import AutoModelForImageTextToText, AutoProcessor  # noqa: PLC0415

        device = _device(wanted)
        processor = AutoProcessor.from_pretrained(name)
        return processor, AutoModelForImageTextToText.from_pretrained(name, dtype="auto").to(device)
    except (ImportError, OSError, ValueError, RuntimeError) as error:  # the last is for a device that is full
        raise ModelError(f"{name}: {_why_not_loaded(error)}") from error


def _device(wanted: Device) -> str:
    """As torch finds it, since ONNX Runtime may lack a device that torch has, or have one that it lacks."""
    import torch  # noqa: PLC0415

    if wanted != "cpu" and torch.cuda.is_available():
        return "cuda"
    if wanted == "cuda":
        raise ModelError("--device cuda cannot be used: torch finds no GPU. Install a build of torch for CUDA.")
    return "mps" if wanted == "auto" and torch.backends.mps.is_available() else "cpu"


def _why_not_loaded(error: BaseException) -> str:
    """transformers wraps a failed import in errors of its own, and calls a missing package a ValueError too."""
    root = error
    while root.__cause__:
        root = root.__cause__
    absent = [package for package in EXTRA if not find_spec(package)]
    if absent and (isinstance(error, ImportError) or any(f"`{package}`" in str(error) for package in absent)):
        advice = f"Install vidid's `transformers` extra, or run `pip install {' '.join(absent)}`."
        return f"needs {' and '.join(absent)}. {advice}"
    if "torchvision::" in str(root):
        return f"torch and torchvision are of different builds ({complaint(root)}). Install both from one index."
    return f"cannot be loaded ({complaint(root if isinstance(error, ImportError) else error)})"
