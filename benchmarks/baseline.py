"""The whole job with every network as a capable user would run it: the same checkpoints, in fp32, through transformers.

    python benchmarks/baseline.py index VIDEO --describer small ...

It is vidid's own command with the networks replaced, so both search the same frames, embed the same crops and caption
the same moments. The face, body, text and sound networks run as their unrounded ONNX files.
Captions are made eight at a time, and BLIP sees 256 pixels, as in vidid. The small text encoders are left as they are.
"""

from collections.abc import Sequence
from dataclasses import replace
from threading import Lock
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

from vidid import cli
from vidid.export import blip as blip_export
from vidid.models import blip, describer, registry
from vidid.models.loader import Models
from vidid.progress import Reporter

ONE_AT_A_TIME = Lock()
"""PyTorch uses every core for each call."""


def tensor(pictures: Sequence[Image.Image], size: tuple[int, int], mean: Any = 0.5, spread: Any = 0.5) -> torch.Tensor:
    stacked = np.stack([np.asarray(each.resize(size, Image.Resampling.BICUBIC)) for each in pictures])
    return torch.from_numpy((stacked / 255 - mean) / spread).permute(0, 3, 1, 2).float()


class Original:
    def __init__(self, kind: Any, name: str, device: str) -> None:
        self.model, self.device = kind.from_pretrained(name, dtype=torch.float32).to(device), device

    def run(self, method: Any, **inputs: Any) -> Any:
        with ONE_AT_A_TIME, torch.inference_mode():
            return method(**{k: v.to(self.device) if torch.is_tensor(v) else v for k, v in inputs.items()})


class Siglip(Original):
    def pictures(self, pictures: Sequence[Image.Image]) -> np.ndarray:
        vectors = self.run(self.model, pixel_values=tensor(pictures, (224, 224))).pooler_output
        return torch.nn.functional.normalize(vectors).cpu().numpy()


class Captioner(Original):
    def __init__(self, kind: Any, name: str, device: str) -> None:
        super().__init__(kind, name, device)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(name)

    def see(self, picture: Image.Image) -> Image.Image:
        return picture


class SmolVlm(Captioner):
    def captions(self, pictures: Sequence[Image.Image]) -> list[str]:
        prompt = describer.BEFORE + "<image>" * 64 + describer.AFTER.format(question=describer.QUESTION)
        tokens = self.tokenizer([prompt] * len(pictures), return_tensors="pt").input_ids
        ends = self.tokenizer.convert_tokens_to_ids([".", "<end_of_utterance>"])
        inputs = {"input_ids": tokens, "pixel_values": tensor(pictures, (512, 512))[:, None]}
        written = self.run(self.model.generate, max_new_tokens=describer.MAX_TOKENS, eos_token_id=ends, **inputs)
        texts = self.tokenizer.batch_decode(written[:, tokens.shape[1] :], skip_special_tokens=True)
        return [text.strip(" .") for text in texts]


class Blip(Captioner):
    def captions(self, pictures: Sequence[Image.Image]) -> list[str]:
        tokens = self.tokenizer([blip.PROMPT] * len(pictures), return_tensors="pt").input_ids
        pixels = tensor(pictures, (blip_export.SIDE,) * 2, blip_export.MEAN, blip_export.DEVIATION)
        inputs = {"input_ids": tokens, "pixel_values": pixels, "interpolate_pos_encoding": True}
        written = self.run(self.model.generate, max_new_tokens=blip.MAX_TOKENS, **inputs)
        return self.tokenizer.batch_decode(written[:, tokens.shape[1] - 1 :], skip_special_tokens=True)


def load(models: Models, model: registry.Model[Any], choice: str | None, ours: Any = Models._load) -> Any:
    device = models.device
    if model is registry.SMOLVLM:
        return SmolVlm(transformers.SmolVLMForConditionalGeneration, choice, device)
    if model is registry.BLIP:
        return Blip(transformers.BlipForConditionalGeneration, registry.WITNESS_MODEL, device)
    if model is registry.DETR:
        return model.wrapped(replace(model.export(None, device), precision="fp32").prepare(Reporter()), device)
    network = ours(models, model, choice)
    if model is registry.SIGLIP:
        network.pictures = Siglip(transformers.SiglipVisionModel, choice, device).pictures
    return network


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    Models._load = load
    cli.main()
