"""Any image-text checkpoint, through transformers. It needs the `transformers` extra."""

from functools import lru_cache
from threading import Event
from typing import Any

from vidid.chat.backend import Choice, Kept, LiveChat, Prompt, Reply
from vidid.chat.completions import complaint
from vidid.errors import ModelError

MAX_TOKENS = 4096


class Checkpoint(LiveChat):
    def __init__(self, choice: Choice) -> None:
        self.name = choice.describer.removeprefix("transformers:")
        self._device = choice.device

    def identity(self, kept: Kept, may_contact: bool) -> str:
        return f"transformers {self.name}"

    def reply(self, prompt: Prompt, abandoned: Event) -> Reply:
        processor, model = _loaded(self.name, self._device())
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
def _loaded(name: str, device: str) -> tuple[Any, Any]:
    try:
        from transformers import AutoModelForImageTextToText, AutoProcessor  # noqa: PLC0415

        processor = AutoProcessor.from_pretrained(name)
        dtype = "auto" if device == "cuda" else "float32"
        return processor, AutoModelForImageTextToText.from_pretrained(name, dtype=dtype).to(device)
    except ImportError as error:
        cause = complaint(error).partition(". ")[0]
        raise ModelError(f"{name}: {cause}. Install vidid's `transformers` extra.") from error
    except (OSError, ValueError) as error:
        raise ModelError(f"{name}: cannot be loaded ({complaint(error)})") from error
