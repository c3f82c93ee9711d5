"""Checkpoints in Qwen3-VL's form, and a way to put words in their mouths. The benchmark uses them too."""

import json
import re
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import ml_dtypes
import msgspec
import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import save_file
from tokenizers import Tokenizer

from vidid.chat import eye_test
from vidid.chat.local import Local
from vidid.models.cache import CHECKPOINT_FILES
from vidid.models.guide import Guide

TEXT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
"""A real decoder, with a tokenizer and a chat template like Qwen's."""
PICTURE_TOKENS = {"vision_start": "<|vision_start|>", "vision_end": "<|vision_end|>", "image": "<|image_pad|>"}
SHARD_TENSORS = 40
ACTION = "lifts a brass lantern from the table and walks to the door."
TINY_TEXT = {
    "hidden_size": 64, "intermediate_size": 192, "num_hidden_layers": 4, "num_attention_heads": 4,
    "num_key_value_heads": 2, "head_dim": 32, "vocab_size": 49_280, "rms_norm_eps": 1e-6, "rope_theta": 1000,
    "rope_scaling": {"rope_type": "default", "mrope_interleaved": True, "mrope_section": [6, 5, 5]},
}  # fmt: skip
TINY_VISION = {
    "depth": 3, "hidden_size": 48, "intermediate_size": 80, "num_heads": 2, "deepstack_visual_indexes": [0, 1],
    "num_position_embeddings": 64, "patch_size": 16, "spatial_merge_size": 2, "temporal_patch_size": 2,
}  # fmt: skip


def text_model():
    return Path(snapshot_download(TEXT_MODEL, allow_patterns=CHECKPOINT_FILES))


def random_checkpoint(folder, text=TINY_TEXT, vision=TINY_VISION, is_tied=True):
    """In bfloat16 and with its config laid out as the published ones are. transformers names the weights."""
    import torch
    import transformers

    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = Tokenizer.from_file(str(text_model() / "tokenizer.json"))
    tokenizer.add_special_tokens(list(PICTURE_TOKENS.values()))
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {
        "model_type": "qwen3_vl",
        "tie_word_embeddings": is_tied,
        "text_config": text | {"tie_word_embeddings": is_tied},
        "vision_config": vision | {"out_hidden_size": text["hidden_size"]},
    } | {f"{name}_token_id": tokenizer.token_to_id(token) for name, token in PICTURE_TOKENS.items()}
    (folder / "config.json").write_text(json.dumps(config))
    with torch.device("meta"):
        model = transformers.Qwen3VLForConditionalGeneration(transformers.AutoConfig.from_pretrained(folder))
    random = np.random.default_rng(0)
    shapes = [(name, tuple(weight.shape)) for name, weight in model.named_parameters()]
    files = {}
    for start in range(0, len(shapes), SHARD_TENSORS):
        weights = {name: _weight(name, shape, random) for name, shape in shapes[start : start + SHARD_TENSORS]}
        save_file(weights, folder / f"model-{start:05}.safetensors", {"format": "pt"})
        files |= dict.fromkeys(weights, f"model-{start:05}.safetensors")
    (folder / "model.safetensors.index.json").write_text(json.dumps({"metadata": {}, "weight_map": files}))
    return folder


def _weight(name, shape, random):
    """Large enough that every layer, bias and position changes the logits."""
    values = random.random(shape, np.float32)
    if len(shape) == 1:
        values += 0.5 if name.endswith("weight") else -0.5
    else:
        values -= 0.5
        values *= 3.5 / (1 if "pos_embed" in name else np.prod(shape[1:]) ** 0.5)
    return values.astype(ml_dtypes.bfloat16)


@contextmanager
def dictating(answer_to):
    """The graphs and the schema do all their work, and then the token is chosen that spells `answer_to(prompt)`."""
    reply, extend, current = Local.reply, Guide.extend, SimpleNamespace()

    def dictated_reply(chat, prompt, abandoned):
        current.answer = json.dumps(answer_to(prompt))
        return reply(chat, prompt, abandoned)

    def dictated_token(guide, logits):
        assert np.isfinite(logits).all() and current.answer.startswith(guide.text)
        logits[guide._vocabulary.tokenize_str(current.answer.removeprefix(guide.text))[0]] = np.inf
        return extend(guide, logits)

    with patch.object(Local, "reply", dictated_reply), patch.object(Guide, "extend", dictated_token):
        yield


def plausible_answer(prompt):
    """As long as a real one: an event for each 3 s of a passage, and a line in two wordings for every other event."""
    text = "\n".join(part for part in prompt.parts if isinstance(part, str))
    fields = prompt.schema["properties"]
    if "word" in fields:
        return msgspec.to_builtins(eye_test.TRUTH)
    if "people" in fields:
        groups = [list(map(int, re.findall(r"\d+", line))) for line in text.splitlines() if line.startswith("#")]
        people = [
            {"portraits": group, "label": f"the pilot in hat {k}", "introduction": f"a pilot in hat {k}", "name": None}
            for k, group in enumerate(groups)
        ]
        return {"people": people, "not_people": []}
    who = next(iter(re.findall(r"\[PERSON\d+\]", text)), "A man")
    if "events" in fields:
        start, end = map(float, re.search(r"runs from ([\d.]+) to ([\d.]+) s", text).groups())
        times = np.linspace(start, end, 1 + max(1, round((end - start) / 3))).round(1).tolist()
        facts = {"text": f"{who} {ACTION}", "kind": "action", "importance": 2, "said": False, "sure": True}
        return {"events": [{"start": a, "end": b} | facts for a, b in pairwise(times)], "corrections": []}
    events = re.findall(r"^(\d+)\. ([\d.]+)-", text, re.MULTILINE)[::2]
    wordings = [f"{who} {ACTION}", f"{who} lifts a lantern."]
    return {"lines": [{"events": [int(k)], "start": float(start), "wordings": wordings} for k, start in events]}
