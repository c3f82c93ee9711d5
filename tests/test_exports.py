"""Each exported graph against its PyTorch original, on real pictures and text."""

import os
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
import safetensors.torch
import torch
import transformers
from conftest import SMALL_DESCRIBER, shared, vidid
from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.utils import filter_repo_objects
from PIL import Image
from scipy.special import log_softmax
from skimage import data
from transformers import audio_utils

from vidid.errors import ModelError
from vidid.export.__main__ import main as export
from vidid.export.ppocr import FINDER_MEAN, FINDER_SPREAD
from vidid.media.audio import read_sound
from vidid.models.blip import Blip
from vidid.models.cache import CHECKPOINT_FILES, Export
from vidid.models.decoding import Sequences
from vidid.models.describer import Describer
from vidid.models.faces import FaceDetector
from vidid.models.registry import BLIP, DETR, MINILM, RETINAFACE, SENTENCE_MODEL, SMOLVLM, TEXT_MODEL, WITNESS_MODEL
from vidid.models.runtime import Session
from vidid.models.siglip import Siglip
from vidid.models.spectrum import kaldi_log_mel
from vidid.models.whisper import Whisper
from vidid.progress import Reporter
from vidid.settings import Settings
from vidid.shipped import ocr_file, shipped

pytestmark = pytest.mark.models

PICTURES = [Image.fromarray(picture) for picture in (data.astronaut(), data.chelsea(), data.rocket())]
CAPTIONS = ["An astronaut smiles.", "a photo of a cat", "A rocket on its launch pad"]


def exported(family, model, precision, folder):
    export(family, Path(snapshot_download(model, allow_patterns=CHECKPOINT_FILES)), folder, precision)
    return folder


def pixel_values(pictures, side, resample):
    pixels = np.stack([np.asarray(picture.resize((side, side), resample)) for picture in pictures])
    return torch.from_numpy(pixels).permute(0, 3, 1, 2) / 127.5 - 1


@pytest.fixture(scope="module")
def siglip_original():
    name = Settings().image_model
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    tokens = tokenizer(CAPTIONS, padding="max_length", max_length=64, return_tensors="pt").input_ids
    with torch.no_grad():
        pixels = pixel_values(PICTURES, 224, Image.Resampling.BICUBIC)
        return transformers.SiglipModel.from_pretrained(name)(input_ids=tokens, pixel_values=pixels)


@pytest.mark.parametrize(
    ("precision", "cosine", "log_odds"),
    [pytest.param("fp32", 0.99999, 0.01, marks=pytest.mark.thorough), ("fp16", 0.9999, 0.1), ("int8", 0.99, 1.0)],
)
def test_siglip_gives_the_original_vectors(siglip_original, precision, cosine, log_odds, tmp_path):
    siglip = Siglip(exported("siglip", Settings().image_model, precision, tmp_path), "cpu")
    pictures, texts = siglip.pictures(PICTURES), siglip.texts(CAPTIONS)
    assert (pictures * siglip_original.image_embeds.numpy()).sum(axis=1).min() > cosine
    assert (texts * siglip_original.text_embeds.numpy()).sum(axis=1).min() > cosine
    assert siglip.logits(pictures, texts) == pytest.approx(siglip_original.logits_per_image.numpy(), abs=log_odds)


def test_a_picture_gets_the_same_vector_alone_and_in_a_batch(siglip):
    assert siglip.pictures(PICTURES)[1] @ siglip.pictures(PICTURES[1:2])[0] > 0.9995


QUESTION, ANSWER = "What is this?", " A cat with green eyes looks ahead."


@pytest.fixture(scope="module")
def describer_original():
    """The log-probabilities before each token of the answer, read in one pass without a cache."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL_DESCRIBER)
    picture = f"<fake_token_around_image><global-img>{'<image>' * 64}<fake_token_around_image>"
    text = f"<|im_start|>User:{picture}{QUESTION}<end_of_utterance>\nAssistant:{ANSWER}"
    model = transformers.SmolVLMForConditionalGeneration.from_pretrained(SMALL_DESCRIBER, dtype=torch.float32)
    with torch.no_grad():
        pixels = pixel_values(PICTURES[1:2], 512, Image.Resampling.LANCZOS)[None]
        logits = model(input_ids=tokenizer(text, return_tensors="pt").input_ids, pixel_values=pixels).logits
    return logits[0, -len(tokenizer(ANSWER).input_ids) - 1 : -1].log_softmax(-1).numpy()


@pytest.mark.parametrize(
    ("precision", "divergence"),
    [pytest.param("fp32", 1e-4, marks=pytest.mark.thorough), ("fp16", 2e-3), ("int8", 0.05)],
)
def test_the_describer_with_its_cache_predicts_as_the_original(describer_original, precision, divergence, tmp_path):
    describer = Describer(exported("smolvlm", SMALL_DESCRIBER, precision, tmp_path), "cpu")
    prompt, answer = describer.prompt(describer.see(PICTURES[1]), QUESTION), describer.embed(describer.tokens(ANSWER))
    sequences = Sequences(describer.decoder, 1, len(prompt) + len(answer))
    ours = log_softmax([sequences.read(new[None], "logits")[0] for new in [prompt, *answer[:-1, None]]], axis=1)
    assert (np.exp(describer_original) * (describer_original - ours)).sum(axis=1).mean() < divergence


@pytest.mark.parametrize(("precision", "near"), [("fp32", 1e-3), ("fp16", 0.03)])
def test_a_small_random_blip_gives_the_original_logits(precision, near, tmp_path):
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 4}
    eye = sizes | {"image_size": 256, "patch_size": 32}
    torch.manual_seed(0)
    original = transformers.BlipForConditionalGeneration(transformers.BlipConfig(text_config=sizes, vision_config=eye))
    for name, weight in original.named_parameters():
        torch.nn.init.normal_(weight, mean=float("norm" in name.lower() and name.endswith("weight")), std=0.15)
    head = original.text_decoder.cls.predictions
    head.decoder.bias = head.bias
    safetensors.torch.save_file(
        {k: v.clone() for k, v in original.state_dict().items()}, tmp_path / "model.safetensors"
    )
    original.config.save_pretrained(tmp_path)
    shutil.copy(hf_hub_download(WITNESS_MODEL, "tokenizer.json"), tmp_path)
    (target := tmp_path / "export").mkdir()
    export("blip", tmp_path, target, precision)
    tokens, blip = [30522, 1037, 3861, 1997], Blip(target, "cpu")
    pixels = transformers.BlipImageProcessor(size={"height": 256, "width": 256})(PICTURES[1], return_tensors="pt")
    theirs = original.eval()(input_ids=torch.tensor([tokens]), **pixels).logits[0].detach().numpy()
    sequences = blip.sequences([blip.see(PICTURES[0]), blip.see(PICTURES[1])])
    ours = [sequences.read(np.array([new, new]), "logits")[1] for new in (tokens[:2], tokens[2:3], tokens[3:])]
    assert np.abs(ours - theirs[1:]).max() < near


def test_a_picture_gets_the_same_caption_alone_and_in_a_batch(models):
    for captioner in (models.open(BLIP), models.open(SMOLVLM, SMALL_DESCRIBER)):
        seen = [captioner.see(picture) for picture in PICTURES[:2]]
        astronaut, cat = captioner.captions(seen)
        assert captioner.captions(seen[1:]) == [cat]
        assert "cat" in cat.split()
        assert "cat" not in astronaut.split()


def test_the_face_detector_finds_the_astronaut_and_not_the_rocket(models):
    (face,) = (each for each in models.open(RETINAFACE)([PICTURES[0]])[0] if each.score > 0.9)
    assert face.box * 512 == pytest.approx([178, 62, 272, 180], abs=12)
    assert [each for each in models.open(RETINAFACE)([PICTURES[2]])[0] if each.score > 0.6] == []


@pytest.mark.parametrize("light", [0.15, 0.08])
def test_the_face_detector_finds_a_face_in_the_dark_and_again_near_where_it_was(light, models):
    find, dark = models.open(RETINAFACE), PICTURES[0].point(lambda level: level * light)
    face = find([dark])[0][0]
    assert min(face.score, find.near(dark, [face])[0].score) > 0.9


def test_the_face_detector_chooses_the_faces_that_its_original_graph_does(tmp_path):
    export("retinaface", shipped("retinaface.onnx"), tmp_path, "fp32")
    picture = Image.new("RGB", (640, 320))
    for left, side in ((0, 320), (330, 200), (540, 100)):
        picture.paste(PICTURES[0].resize((side, side)), (left, 0))
    (theirs,) = Session(shipped("retinaface.onnx"), "cpu").run({"x:0": np.asarray(picture, np.float32)[None]})
    ours = [[*face.box, *face.landmarks.ravel(), 1, face.score] for face in FaceDetector(tmp_path, "cpu")([picture])[0]]
    assert len(ours) >= 3
    assert np.array(ours) == pytest.approx(theirs, abs=1e-3)


def test_the_text_finder_loses_its_subnormal_weights_and_nothing_else(tmp_path):
    export("ppocr", ocr_file("det"), tmp_path, "fp32")
    for tensor in onnx.load(tmp_path / "finder.onnx").graph.initializer:
        weights = onnx.numpy_helper.to_array(tensor)
        assert (abs(weights[weights != 0]) >= np.finfo(np.float32).tiny).all()
    page = (data.page()[None, :160, :, None] * [1, 0.9, 0.8]).astype(np.uint8)
    scaled = ((page[..., ::-1] / 255 - FINDER_MEAN) / FINDER_SPREAD).astype(np.float32).transpose(0, 3, 1, 2)
    (ours,) = Session(tmp_path / "finder.onnx", "cpu").run({"pixels": page})
    (theirs,) = Session(ocr_file("det"), "cpu").run({"x": scaled})
    assert (theirs > 0.7).mean() > 0.05
    assert ours == pytest.approx(theirs, abs=1e-3)


def test_a_checkpoint_of_another_kind_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setenv("VIDID_CACHE", str(tmp_path / "cache"))
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    with pytest.raises(ModelError, match="it is a bert checkpoint, and this job needs a siglip one"):
        Export("siglip", str(tmp_path), "int8").prepare(Reporter())


def test_a_damaged_download_is_fetched_again_and_a_damaged_export_is_made_again(tmp_path, monkeypatch):
    whole = Path(snapshot_download(TEXT_MODEL, allow_patterns=CHECKPOINT_FILES))
    half = shutil.copytree(whole, tmp_path / "half", ignore=shutil.ignore_patterns("*.safetensors"))
    (half / "model.safetensors").write_bytes((whole / "model.safetensors").read_bytes()[:99_999])
    monkeypatch.setenv("VIDID_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download", lambda *_, force_download, **__: whole if force_download else half
    )
    wanted = Export("distilbert", TEXT_MODEL, "int8")
    weights = wanted.prepare(Reporter()) / "encoder.weights"
    weights.touch()
    assert wanted.ready
    with weights.open("r+b") as file:
        file.write(b"rot")
    assert not wanted.ready


def test_without_a_network_the_error_says_what_to_do(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "VIDID_CACHE": str(tmp_path)}
    offline.pop("HF_HUB_CACHE", None)
    assert "on a connected machine" in vidid("models", "prepare", status=3, env=offline).stderr


def test_the_body_detector_finds_the_astronaut_and_not_the_rocket(models):
    (box, score), *_ = models.open(DETR)([PICTURES[0]])[0]
    assert score > 0.95
    assert box == pytest.approx((0.03, 0.03, 0.72, 1), abs=0.1)
    assert models.open(DETR)([PICTURES[2]])[0] == []


def test_the_sentence_encoder_gives_the_original_vectors(models):
    tokenizer, original = (
        transformers.AutoTokenizer.from_pretrained(SENTENCE_MODEL),
        transformers.BertModel.from_pretrained(SENTENCE_MODEL),
    )
    for text, ours in zip(CAPTIONS, models.open(MINILM)(CAPTIONS), strict=True):
        theirs = original(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0).detach().numpy()
        assert ours @ theirs / np.linalg.norm(theirs) > 0.99


@pytest.mark.parametrize(("precision", "near"), [("fp16", 0.01), ("int8", 0.1)])
def test_whisper_hears_as_the_original(precision, near, tmp_path):
    name, sound = (
        "openai/whisper-tiny",
        np.concatenate(list(read_sound(shared("meetings/dev00.flac"), 16_000)))[:160_000],
    )
    whisper = Whisper(exported("whisper", name, precision, tmp_path), "cpu")
    decoded = whisper.decode(whisper.encode(np.pad(sound, (0, 320_000))), "en")
    features = transformers.WhisperFeatureExtractor()(sound, sampling_rate=16_000, return_tensors="pt").input_features
    tokens = torch.tensor([[50258, 50259, 50359, 50363, *decoded.tokens]])
    logits = transformers.WhisperForConditionalGeneration.from_pretrained(name)(
        features, decoder_input_ids=tokens
    ).logits
    theirs = logits[0, 3:-1, :50258].softmax(-1).detach().numpy()[np.arange(len(decoded.tokens)), decoded.tokens]
    assert np.median(np.abs(theirs - decoded.chances)) < near
    assert len(decoded.tokens) > 10


def test_a_user_s_voice_encoder_is_given_kaldi_s_filterbank():
    sound = np.random.default_rng(0).normal(0, 0.03, 8000).astype(np.float32)
    filters = audio_utils.mel_filter_bank(257, 80, 20, 8000, 16_000, mel_scale="kaldi", triangularize_in_mel_space=True)
    kaldi = {"power": 2, "center": False, "preemphasis": 0.97, "remove_dc_offset": True, "log_mel": "log"}
    theirs = audio_utils.spectrogram(sound * 2**15, np.hamming(400), 400, 160, 512, mel_filters=filters, **kaldi)
    assert kaldi_log_mel(sound, 80) == pytest.approx(theirs.T, abs=0.1)


def test_no_second_copy_of_the_weights_is_fetched():
    wanted = ["config.json", "model.safetensors", "model-00001-of-00002.safetensors"]
    files = [*wanted, "model.fp32-00001-of-00002.safetensors", "pytorch_model.bin"]
    assert list(filter_repo_objects(files, allow_patterns=CHECKPOINT_FILES)) == wanted
