"""The GPU's way of feeding the networks, tried on the CPU."""

import json
import os
import threading

import numpy as np
import onnx
import pytest
from conftest import shared, vidid

from vidid.ahead import in_lanes
from vidid.errors import DeviceFull
from vidid.media.audio import read_sound
from vidid.models import batching, benchmark
from vidid.models.batching import Batches, Feeding, Gatherer
from vidid.models.cache import Export
from vidid.models.loader import Models
from vidid.models.registry import DISTILBERT, PP_OCR, RETINAFACE
from vidid.models.runtime import Session, heavy_work_on_cpu
from vidid.models.whisper import Whisper
from vidid.progress import Reporter
from vidid.settings import Settings

QUICK_TRIALS = [each for each in benchmark.TRIALS if each.model.job not in {"describer", "witness", "words"}]
"""test_exports.py has the other networks' fp16 graphs."""


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    """Makes the networks that are opened from then on take padded batches, though smaller ones."""

    def switch():
        monkeypatch.setitem(batching.FEEDING, "cpu", Feeding(rows=4, gathered=2, is_padded=True))
        return Models("cpu")

    return switch


def test_lanes_keep_the_order_and_hold_only_so_many():
    taken = []
    results = in_lanes(lambda k: -k, (taken.append(k) or k for k in range(50)), lanes=3)
    assert (next(results), len(taken)) == (0, 6)
    assert list(results) == [-k for k in range(1, 50)]


def test_batches_halve_when_the_gpu_is_full():
    batches, sizes, room = Batches("cuda"), [], 2

    def double(rows):
        sizes.append(len(rows))
        if len(rows) > room:
            raise DeviceFull
        return [2 * row for row in rows]

    assert batches.map(double, range(7)) == [0, 2, 4, 6, 8, 10, 12]
    assert sizes == [8, 4, 2, 2, 2, 1]
    room = 0
    with pytest.raises(DeviceFull):
        batches.map(double, range(7))


def test_lanes_that_wait_together_share_a_full_batch_of_their_kind():
    batches, all_wait = [], threading.Event()

    def work(items):
        all_wait.wait(30)
        batches.append(items)
        return [-item for item in items]

    def call(item):
        if item == 15:
            all_wait.set()
        return gather(item, item % 2)

    gather = Gatherer(work, "cuda")
    assert list(in_lanes(call, range(16), 16)) == [-item for item in range(16)]
    assert len(batches) < 12
    assert all(len(batch) == 8 and len({item % 2 for item in batch}) == 1 for batch in batches)


def test_a_batch_that_fails_fails_each_of_its_lanes():
    gather = Gatherer(lambda items: [1 / 0], "cuda")
    with pytest.raises(ZeroDivisionError):
        list(in_lanes(lambda item: gather(item, None), range(4), 4))


def test_running_out_of_memory_is_said_in_our_words_alone(tmp_path, capfd):
    text = "<ir_version: 10, opset_import: ['': 21]> big (float[1] x, int64[1] n) => (float[N] y) { y = Expand(x, n) }"
    onnx.save(onnx.parser.parse_model(text.replace("'", '"')), tmp_path / "big.onnx")
    with pytest.raises(DeviceFull, match=r"^out of memory\. Free some"):
        Session(tmp_path / "big.onnx", "cpu").run({"x": np.ones(1, np.float32), "n": np.array([2**50])})
    assert capfd.readouterr().err == ""


@pytest.mark.models
@pytest.mark.parametrize("trial", QUICK_TRIALS, ids=lambda each: each.model.job)
def test_the_gpu_s_graphs_and_batches_give_the_usual_results(trial, models, as_on_a_gpu):
    choice = Settings().values().get(trial.model.setting)
    usual = trial.call(models.open(trial.model, choice))
    as_on_a_gpu()
    network = trial.model.wrapped(trial.model.export(choice, "cuda").prepare(Reporter()), "cpu")
    for result in in_lanes(trial.call, [network] * 2, 2):
        assert benchmark.difference(result, usual) < trial.most_difference


@pytest.mark.models
def test_padding_changes_no_text_s_vectors(models, as_on_a_gpu):
    usual = models.open(DISTILBERT).masked([benchmark.SENTENCE])[0][0]
    assert benchmark.difference(as_on_a_gpu().open(DISTILBERT).masked([benchmark.SENTENCE])[0][0], usual) < 0.03


@pytest.mark.models
def test_windows_that_are_decoded_together_have_the_words_that_they_have_alone():
    """In fp32, since integer weights turn the least difference in a sum into a difference in a level."""
    whisper = Whisper(Export("whisper", "openai/whisper-tiny", "fp32").prepare(Reporter()), "cpu")
    sound = np.concatenate(list(read_sound(shared("meetings/dev00.flac"), 16_000)))
    wanted = [(whisper.encode(sound[:96_000]), ""), (whisper.encode(sound[160_000:320_000]), "as I was saying")]
    alone = [whisper.decode(encoded, "en", earlier=earlier).tokens for encoded, earlier in wanted]
    rows = [(encoded, whisper.prompt("en", "", earlier)) for encoded, earlier in wanted]
    assert [each.tokens for each in whisper.decode_together(rows)] == alone
    assert min(map(len, alone)) > 3


@pytest.mark.models
def test_work_that_is_left_to_the_cpu_is_named():
    assert "Conv" in heavy_work_on_cpu(PP_OCR.export(None, "cpu").prepare(Reporter()), "cpu")


def test_a_result_that_overflows_agrees_with_nothing():
    assert benchmark.difference([np.nan, 1], [1, 1]) == benchmark.difference([np.inf, 1], [1, 1]) == 1


@pytest.mark.models
def test_the_benchmark_times_what_is_prepared_and_downloads_nothing(tmp_path):
    printed = vidid("doctor", "--benchmark", "--json", env=os.environ | {"VIDID_CACHE": str(tmp_path)}).stdout
    timed = {rate["job"] for rate in json.loads(printed)["rates"] if rate["per_second"]}
    assert timed == {RETINAFACE.job, PP_OCR.job}
