"""The time and memory of Qwen3-VL-2B, at its full size, with random weights.

    python benchmarks/strong_describer.py SCRATCH_FOLDER VIDEO

It makes the checkpoint and exports it, unless the folder has them (7 GB). Then a new process indexes the video, which
should be about a minute long. Random weights say nothing, so the answers are dictated: every token is computed, and
then the one is chosen that spells an answer of the usual length. The cast is settled once however long the film is, so
the pace is that of the other two rounds.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from made_up_qwen import TINY_TEXT, TINY_VISION, dictating, plausible_answer, random_checkpoint

import vidid
from vidid.chat.local import Local
from vidid.models.cache import Export
from vidid.progress import Reporter

TEXT_2B = TINY_TEXT | {
    "hidden_size": 2048, "intermediate_size": 6144, "num_hidden_layers": 28, "num_attention_heads": 16,
    "num_key_value_heads": 8, "head_dim": 128, "vocab_size": 151_936, "rope_theta": 5_000_000,
    "rope_scaling": {"rope_type": "default", "mrope_interleaved": True, "mrope_section": [24, 20, 20]},
}  # fmt: skip
VISION_2B = TINY_VISION | {
    "depth": 24, "hidden_size": 1024, "intermediate_size": 4096, "num_heads": 16,
    "deepstack_visual_indexes": [5, 11, 17], "num_position_embeddings": 2304,
}  # fmt: skip
ROUNDS = {"word": "eye test", "people": "cast", "events": "observe", "lines": "write"}
"""By the first field of the answer."""


def peak_gigabytes(who: int) -> float:
    return resource.getrusage(who).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def make(checkpoint: Path, video: Path) -> None:
    if not (checkpoint / "model.safetensors.index.json").exists():
        random_checkpoint(checkpoint, TEXT_2B, VISION_2B)


def convert(checkpoint: Path, video: Path) -> None:
    export = Export("qwen3vl", str(checkpoint), "int8")
    if not export.ready:
        size = sum(path.stat().st_size for path in export.prepare(Reporter()).iterdir())
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        peak = peak_gigabytes(resource.RUSAGE_CHILDREN)
        print(f"export: {used.ru_utime + used.ru_stime:.0f} CPU s, {peak:.2f} GB at most, {size / 1e9:.2f} GB on disk")


def describe(checkpoint: Path, video: Path) -> None:
    seconds: dict[str, float] = defaultdict(float)
    cpu_seconds: dict[str, float] = defaultdict(float)
    reply = Local.reply

    def timed(chat: Local, prompt, abandoned):  # noqa: ANN001, ANN202
        name = ROUNDS[next(iter(prompt.schema["properties"]))]
        began, cpu_began = time.perf_counter(), time.process_time()
        answer = reply(chat, prompt, abandoned)
        took, cpu_took = time.perf_counter() - began, time.process_time() - cpu_began
        seconds[name] += took
        cpu_seconds[name] += cpu_took
        print(
            f"{name:8} {answer.tokens_in:5} in, {answer.tokens_out:4} out, {took:5.1f} s, {cpu_took:5.1f} CPU s, "
            f"peak {peak_gigabytes(resource.RUSAGE_SELF):.2f} GB"
        )
        return answer

    with tempfile.TemporaryDirectory() as indexes, patch.object(Local, "reply", timed), dictating(plausible_answer):
        index = vidid.index(video, describer=checkpoint, index_dir=indexes, device="cpu")
        duration = index.manifest.source.duration
    pace, cpu_pace = ((times["observe"] + times["write"]) / duration for times in (seconds, cpu_seconds))
    print(f"for a second of film: {pace:.2f} s, {cpu_pace:.2f} CPU s")
    print(f"pace for a second of the eye test: {pace / seconds['eye test']:.3f}")
    print(f"peak memory of the whole run: {peak_gigabytes(resource.RUSAGE_SELF):.2f} GB")


STEPS = {"make": make, "convert": convert, "describe": describe}
"""Each has a process of its own, so that its peak of memory is its own."""

if __name__ == "__main__":
    folder, video, *steps = sys.argv[1:]
    os.environ["VIDID_CACHE"] = str(Path(folder) / "cache")
    os.environ["VIDID_CATALOGUE"] = str(Path(folder) / "catalogue")
    if steps:
        STEPS[steps[0]](Path(folder).resolve() / "Qwen3-VL-2B-random", Path(video))
    else:
        for step in STEPS:
            subprocess.run([sys.executable, "-u", __file__, folder, video, step], check=True)
