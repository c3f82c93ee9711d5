"""Any image-text checkpoint, through transformers. It needs the `transformers` extra."""

from collections.abc import Sequence

from PIL import Image

from vidid.errors import ModelError

MAX_TOKENS = 80


class Checkpoint:
    def __init__(self, model: str, device: str) -> None:
        try:
            from transformers import AutoModelForImageTextToText, AutoProcessor  # noqa: PLC0415

            self._processor = AutoProcessor.from_pretrained(model)
            dtype = "auto" if device == "cuda" else "float32"
            self._model = AutoModelForImageTextToText.from_pretrained(model, dtype=dtype).to(device)
        except ImportError as error:
            cause = " ".join(str(error).split()).partition(". ")[0]
            raise ModelError(f"{model}: {cause}. Install vidid's `transformers` extra.") from error
        except (OSError, ValueError) as error:
            raise ModelError(f"{model}: cannot be loaded ({' '.join(str(error).split())[:200]})") from error

    def ask(self, pictures: Sequence[Image.Image], question: str) -> str:
        content = [*({"type": "image", "image": each} for each in pictures), {"type": "text", "text": question}]
        prompt = self._processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
        ).to(self._model.device, self._model.dtype)
        tokens = self._model.generate(**prompt, max_new_tokens=MAX_TOKENS, do_sample=False)
        return self._processor.decode(tokens[0, prompt["input_ids"].shape[1] :], skip_special_tokens=True)
