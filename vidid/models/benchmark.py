"""Each network's rate on this machine, and whether a device's results are the CPU's."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike
from PIL import Image

from vidid.ahead import in_lanes
from vidid.errors import ModelError
from vidid.models import registry
from vidid.models.batching import lanes
from vidid.models.blip import Blip
from vidid.models.decoding import Sequences
from vidid.models.describer import Describer
from vidid.models.loader import Models
from vidid.models.ocr import TextReader
from vidid.models.registry import Model
from vidid.models.runtime import heavy_work_on_cpu
from vidid.models.speech_detector import SAMPLE_RATE
from vidid.models.whisper import Whisper
from vidid.shipped import shipped

LEAST_SECONDS = 2.0
"""Each network is timed for at least this long."""
MOST_DIFFERENCE = 0.25
"""Relative. Integer weights leave the CPU up to about half this from the exact result, and a fault gives 1 or more."""
SENTENCE = ["A woman in an orange suit smiles, and ", " holds a helmet."]


@dataclass(frozen=True)
class Trial:
    model: Model[Any]
    unit: str
    """What one call works on."""
    call: Callable[[Any], ArrayLike]
    """From the network to numbers that any device should give."""
    is_in_lanes: bool = True
    most_difference: float = MOST_DIFFERENCE


class Rate(Struct):
    job: str
    unit: str
    per_second: float | None = None
    """None if the network is not prepared, or has failed."""
    difference: float | None = None
    """From the CPU's result, if the device is another."""
    problem: str | None = None


@cache
def sample_picture() -> Image.Image:
    return Image.open(shipped("sample.jpg")).convert("RGB")


def _found(things: list[Any]) -> Any:
    if not things:
        raise ModelError("it finds nothing in the sample picture")
    return things[0]


def _face(detector: Any) -> ArrayLike:
    face = _found(detector([sample_picture()])[0])
    return [*face.box, *face.landmarks.ravel(), face.score]


def _writing(reader: TextReader) -> ArrayLike:
    picture = sample_picture()
    box = _found(reader.find([picture])[0])
    ((text, _),) = reader.read([picture.crop(tuple(np.multiply(box, picture.size * 2)))])
    return [*box, text == "Eileen Collins"]


def _description(describer: Describer) -> ArrayLike:
    prompt = describer.prompt(describer.see(sample_picture()))
    return Sequences(describer.decoder, 1, len(prompt)).read(prompt[None], "logits")


def _witnessing(witness: Blip) -> ArrayLike:
    return witness.sequences([witness.see(sample_picture())]).read(np.array([witness.prompt]), "logits")


def _hearing(whisper: Whisper) -> ArrayLike:
    seconds = np.arange(10 * SAMPLE_RATE, dtype=np.float32) / SAMPLE_RATE
    glide = 0.1 * np.sin(2 * np.pi * 100 * seconds**2)
    return whisper.first_logits(whisper.encode(glide.astype(np.float32)), "en", (0, 10))


TRIALS = [
    Trial(registry.RETINAFACE, "pictures", _face, most_difference=0.02),
    Trial(registry.DETR, "pictures", lambda find: _found(find([sample_picture()])[0])[0], most_difference=0.05),
    Trial(registry.PP_OCR, "pictures", _writing, most_difference=0.02),
    Trial(registry.SIGLIP, "pictures", lambda siglip: siglip.pictures([sample_picture()])),
    Trial(registry.SMOLVLM, "pictures", _description),
    Trial(registry.BLIP, "pictures", _witnessing),
    Trial(registry.WHISPER, "windows", _hearing, is_in_lanes=False),
    Trial(registry.DISTILBERT, "sentences", lambda text: text.masked([SENTENCE])[0][0], is_in_lanes=False),
    Trial(registry.MINILM, "sentences", lambda meaning: meaning.encoded(["".join(SENTENCE)]), is_in_lanes=False),
]


def rates(models: Models, choices: Mapping[str, Any]) -> Iterator[Rate]:
    """Of the networks that are prepared. `choices` are the settings by which the user chooses them."""
    for trial in TRIALS:
        rate, choice = Rate(trial.model.job, trial.unit), choices.get(trial.model.setting or "")
        export = trial.model.export(choice, models.device)
        if export and (export.ready or export.source):
            try:
                _measure(rate, trial, models, choice)
                if models.device != "cpu" and (left := heavy_work_on_cpu(export.folder, models.device)):
                    rate.problem = rate.problem or f"it falls back to the CPU for {', '.join(left)}"
            except ModelError as error:
                rate.problem = str(error)
            models.close(trial.model, choice)
        yield rate


def difference(result: ArrayLike, usual: ArrayLike) -> float:
    """Relative, and 1 for a result that has overflowed."""
    return float(np.nan_to_num(np.linalg.norm(np.subtract(result, usual)) / np.linalg.norm(usual), nan=1, posinf=1))


def _measure(rate: Rate, trial: Trial, models: Models, choice: str | None) -> None:
    network, width = models.open(trial.model, choice), lanes(models.device) if trial.is_in_lanes else 1
    result = trial.call(network)  # the first call is slow, and is not timed
    began, count = time.perf_counter(), 0
    while (seconds := time.perf_counter() - began) < LEAST_SECONDS or not count:
        count += len(list(in_lanes(trial.call, [network] * width, width)))
    rate.per_second = round(count / seconds, 2)
    if models.device != "cpu":
        rate.difference = round(difference(result, trial.call(Models("cpu").open(trial.model, choice))), 4)
        if rate.difference > trial.most_difference:
            rate.problem = f"its result differs from the CPU's by {rate.difference:.0%}"
