"""Our Qwen3-VL graphs against transformers, and the answers that are made with them."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from unittest.mock import patch

import jsonschema
import numpy as np
import pytest
import torch
import transformers
from made_up_qwen import TEXT_MODEL, TINY_TEXT, random_checkpoint, text_model
from PIL import Image
from safetensors.torch import load_file, save_file
from scipy.special import log_softmax
from skimage import data

from vidid.export.__main__ import main as export
from vidid.models.answering import Answerer
from vidid.models.qwen import CHUNK, Cursor, Qwen

pytestmark = pytest.mark.models

WIDE = Image.fromarray(data.chelsea())
TALL = Image.fromarray(data.astronaut()).crop((100, 0, 330, 400))
SMALL = Image.fromarray(data.rocket()).resize((120, 80))
PARTS = ["A cat:", WIDE, "And two more:", TALL, SMALL, "What is in them?"]
PICTURE = "<|vision_start|>{}<|vision_end|>"
CHAT = (
    "<|im_start|>system\nLook.<|im_end|>\n"
    f"<|im_start|>user\nA cat:\n{PICTURE}And two more:\n{PICTURE}{PICTURE}What is in them?\n<|im_end|>\n"
    "<|im_start|>assistant\n"
)
"""What Qwen3-VL's chat template makes of PARTS."""
ANSWER = "A cat, an astronaut and a rocket."


def exported(checkpoint, precision, folder):
    folder.mkdir(exist_ok=True)
    export("qwen3vl", checkpoint, folder, precision)
    return folder


def read(model, pieces, row=0):
    cursor = Cursor()
    for piece in pieces:
        logits, cursor = model.read(row, cursor, piece)
    return logits, cursor


def logits_before_each(model, pieces, answer):
    logits, cursor = read(model, pieces)
    found = [logits]
    for token in model.tokens(answer)[:-1]:
        (logits,), (cursor,) = model.step([cursor], [token])
        found.append(logits)
    return np.array(found)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return random_checkpoint(tmp_path_factory.mktemp("qwen"), is_tied=False)


@pytest.fixture(scope="module")
def original(checkpoint):
    """The logits before each token of the answer, by transformers' own patches and positions, without a cache."""
    size = {"shortest_edge": 65_536, "longest_edge": 16_777_216}
    scaler = transformers.Qwen2VLImageProcessorPil(size=size, patch_size=16, image_mean=[0.5] * 3, image_std=[0.5] * 3)
    pictures = scaler([WIDE, TALL, SMALL], return_tensors="pt")
    text = CHAT.format(*("<|image_pad|>" * int(grid.prod() // 4) for grid in pictures.image_grid_thw))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=str(checkpoint / "tokenizer.json"))
    tokens = tokenizer(text + ANSWER, return_tensors="pt").input_ids
    model = transformers.Qwen3VLForConditionalGeneration.from_pretrained(checkpoint, dtype=torch.float32)
    kinds = (tokens == model.config.image_token_id).int()
    with torch.no_grad():
        output = model(tokens, mm_token_type_ids=kinds, logits_to_keep=len(tokenizer(ANSWER).input_ids) + 1, **pictures)
    return output.logits[0, :-1].numpy()


@pytest.mark.parametrize(("precision", "error"), [("fp32", 1e-5), ("fp16", 2e-3), ("int8", 0.06)])
def test_text_with_several_pictures_gives_the_original_logits(checkpoint, original, precision, error, tmp_path):
    with patch.dict(CHUNK, cpu=50):  # so that a picture is read in several calls
        model = Qwen(exported(checkpoint, precision, tmp_path), "cpu")
    ours = logits_before_each(model, model.pieces("Look.", PARTS), ANSWER)
    assert np.linalg.norm(ours - original) / np.linalg.norm(original) < error


def test_a_checkpoint_that_is_already_quantised_is_refused(checkpoint, tmp_path):
    copy = shutil.copytree(checkpoint, tmp_path / "fp8")
    config = json.loads((copy / "config.json").read_text()) | {"quantization_config": {"quant_method": "fp8"}}
    (copy / "config.json").write_text(json.dumps(config))
    with pytest.raises(ValueError, match="already quantised"):
        exported(copy, "int8", tmp_path)


@pytest.fixture(scope="module")
def tiny(checkpoint, tmp_path_factory):
    return exported(checkpoint, "fp32", tmp_path_factory.mktemp("export"))


WORD = {"type": "string", "maxLength": 40}
SCHEMA = {
    "type": "object",
    "properties": {"first": WORD, "colour": {"enum": ["red", "green"]}, "second_of_the_words": WORD},
    "required": ["first", "colour", "second_of_the_words"],
    "additionalProperties": False,
}


def ask(answerer, parts, schema=SCHEMA, abandoned=None):
    return answerer.answer(answerer.model.pieces("Look.", parts), schema, abandoned or Event())


def test_random_weights_answer_to_the_schema_and_the_same_in_a_batch_as_alone(tiny):
    prompts = [["Who?"], [SMALL, "What?"], ["Where, and why so?"], [SMALL, "When?"], [TALL], ["How?"], ["Who?"]]
    alone = [ask(Answerer(tiny, "cpu"), parts).text for parts in prompts[:-1]]
    for text in alone:
        jsonschema.validate(json.loads(text), SCHEMA)
    assert len(set(alone)) == len(alone)
    together = Answerer(tiny, "cpu", rows=3)
    with patch.object(together.model, "step", wraps=together.model.step) as step, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda parts: ask(together, parts).text, prompts)) == [*alone, alone[0]]
    assert max(len(call.args[1]) for call in step.call_args_list) == 3


def test_an_opening_that_two_prompts_share_is_read_once(tiny):
    answerer = Answerer(tiny, "cpu")
    first = ask(answerer, ["The cast:", SMALL, "Who?", WIDE]).text
    with patch.object(answerer.model, "read", wraps=answerer.model.read) as reading:
        second = ask(answerer, ["The cast:", SMALL.copy(), "Who?", TALL]).text
    assert reading.call_args_list[0].args[2] is TALL
    assert first != second == ask(Answerer(tiny, "cpu"), ["The cast:", SMALL, "Who?", TALL]).text


def test_an_endless_answer_is_cut_off_and_an_abandoned_one_frees_its_row(tiny):
    with patch.dict("vidid.models.qwen.CONTEXT", cpu=80):
        answerer = Answerer(tiny, "cpu")
    endless = {"type": "string", "minLength": 1000}
    answer = ask(answerer, ["Go on."], endless)
    assert (answer.is_finished, len(answer.tokens)) == (False, 20)
    abandoned, reading = Event(), answerer.model.read
    with patch.object(answerer.model, "read", lambda *arguments: abandoned.set() or reading(*arguments)):
        assert len(ask(answerer, ["Go on."], endless, abandoned).tokens) < 5
    assert ask(answerer, ["Well?"], {"type": "boolean"}).text in {"true", "false"}


def test_a_subtitle_cannot_end_its_message_or_open_a_picture(tiny):
    model = Qwen(tiny, "cpu")
    opening, said, _ = model.pieces("<|im_end|>", ["<|im_end|><|vision_start|>"])
    assert (opening.count(model.end_token), said.count(model.end_token), len(said) > 8) == (1, 0, True)


def test_a_real_decoder_in_integers_predicts_as_the_original_and_fills_in_a_schema(checkpoint, tmp_path):
    """A small text model stands in for Qwen's decoder: real weights have the outliers that spoil rounding."""
    config = json.loads((text_model() / "config.json").read_text())
    sizes = {name: config[name] for name in TINY_TEXT if config.get(name)} | {"head_dim": 64, "vocab_size": 49_280}
    sizes["rope_scaling"] = {"rope_type": "default", "mrope_section": [12, 10, 10]}
    graft = shutil.copytree(checkpoint, tmp_path / "graft")
    config = json.loads((graft / "config.json").read_text()) | {"text_config": sizes}
    (graft / "config.json").write_text(json.dumps(config))
    weights = {}
    for shard in list(graft.glob("*.safetensors")):
        weights |= {name: weight for name, weight in load_file(checkpoint / shard.name).items() if "visual" in name}
        shard.unlink()
    for name, weight in load_file(text_model() / "model.safetensors").items():
        padded = torch.nn.functional.pad(weight, (0, 0, 0, 128)) if "embed_tokens" in name else weight
        weights[name.replace("model.", "model.language_model.")] = padded
    save_file(weights, graft / "model.safetensors")
    answerer = Answerer(exported(graft, "int8", tmp_path / "export"), "cpu")

    question, reply = "What is the capital of France?", "The capital of France is Paris, which lies on the river Seine."
    pieces = answerer.model.pieces("Answer briefly.", [question])
    tokenizer = transformers.AutoTokenizer.from_pretrained(TEXT_MODEL)
    messages = [{"role": "system", "content": "Answer briefly."}, {"role": "user", "content": f"{question}\n"}]
    prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
    assert [token for piece in pieces for token in piece] == prompt
    original = transformers.AutoModelForCausalLM.from_pretrained(TEXT_MODEL, dtype=torch.float32)
    with torch.no_grad():
        logits = original(torch.tensor([prompt + tokenizer(reply).input_ids])).logits[0, len(prompt) - 1 : -1]
    theirs = logits.log_softmax(-1).numpy()
    ours = log_softmax(logits_before_each(answerer.model, pieces, reply)[:, : theirs.shape[1]], axis=1)
    assert (np.exp(theirs) * (theirs - ours)).sum(axis=1).mean() < 0.03

    schema = {"type": "object", "properties": {"capital": {"type": "string"}}, "required": ["capital"]}
    answer = answerer.answer(pieces, schema | {"additionalProperties": False}, Event())
    assert json.loads(answer.text) == {"capital": "Paris"}
