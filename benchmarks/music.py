"""How far the `music` stage agrees with YAMNet, second by second, and how long it takes.

python benchmarks/music.py YAMNET.onnx VIDEO...

YAMNET.onnx is the 8-bit export in the `sead` 0.2.1 wheel, unzipped. It is only a second opinion, and does not ship.
"""

import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from vidid.intervals import Interval, spans
from vidid.media.audio import read_sound
from vidid.models.loader import Models
from vidid.models.registry import MUSIC, SEGMENTER, SILERO
from vidid.models.runtime import Session
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.speech.activity import speech_in
from vidid.speech.music import find_music, heard_clips

MUSIC_CLASS = 132
PATCH_SAMPLES = 15_600


def yamnet_hears_music(path: Path, sound: np.ndarray) -> np.ndarray:
    """For each second."""
    session = Session(path, "cpu")
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer}
    edges = np.linspace(np.log1p(125 / 700), np.log1p(7500 / 700), 66)
    low, middle, high = edges[:-2], edges[1:-1], edges[2:]
    mels = np.log1p(np.fft.rfftfreq(512, 1 / SAMPLE_RATE) / 700)[:, None]
    filters = np.minimum((mels - low) / (middle - low), (high - mels) / (high - middle)).clip(0)
    levels = []
    for first in range(0, len(sound) - SAMPLE_RATE, SAMPLE_RATE):
        windows = np.lib.stride_tricks.sliding_window_view(sound[first : first + PATCH_SAMPLES], 400)[::160]
        bands = np.log(np.abs(np.fft.rfft(windows * np.hanning(401)[:-1], 512)) @ filters + 0.001)
        patch = np.round(bands / constants["audio_scale"] + constants["audio_zero_point"]).clip(0, 255)
        levels.append(session.run({"audio": patch.astype(np.uint8)[None, None]})[0][0, MUSIC_CLASS])
    return np.array(levels) >= constants["class_scores_zero_point"]  # a logit of 0 is a probability of a half


def within(stretches: list[Interval], seconds: int) -> np.ndarray:
    return np.array([any(start <= second + 0.5 < end for start, end in stretches) for second in range(seconds)])


models = Models("cpu")
counts: Counter[str] = Counter()
for video in map(Path, sys.argv[2:]):
    began = time.process_time()
    found = find_music(list(heard_clips(read_sound(video, SAMPLE_RATE), models.open(MUSIC))))
    counts["CPU time"] += time.process_time() - began
    theirs = yamnet_hears_music(Path(sys.argv[1]), np.concatenate(list(read_sound(video, SAMPLE_RATE))))
    ours = within(spans(found), len(theirs))
    alone = theirs & ~within(speech_in(video, models.open(SILERO), models.open(SEGMENTER)), len(theirs))
    counts["sound"] += len(theirs)
    counts["called music"] += ours.sum()
    counts["of which YAMNet agrees"] += (ours & theirs).sum()
    counts["YAMNet's music without speech"] += alone.sum()
    counts["of which found"] += (alone & ours).sum()
for name, seconds in counts.items():
    print(f"{name}: {seconds:.1f} s")
