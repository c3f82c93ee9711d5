"""`--describer auto`: the largest Qwen3-VL that this machine runs in reasonable time, or else the small describer."""

import shutil
import time
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from vidid.chat import open_chat
from vidid.chat.asking import Asker
from vidid.chat.eye_test import ADVICE
from vidid.chat.sizes import SIZES, Size
from vidid.chat.trials import Trial, keep_trial, last_trial
from vidid.errors import DescriberError, ModelError
from vidid.models import hardware
from vidid.models.cache import cache_root, hub_obstacle
from vidid.models.loader import Models
from vidid.models.registry import QWEN
from vidid.progress import Reporter
from vidid.settings import SMALL_DESCRIBER, THROUGH_ONNX, PresetName

REASONABLE_PACE, SLOWEST_PACE = 4.0, 10.0
"""Seconds of work for a second of film. A size is fetched if it promises the former, and kept unless it then proves
slower than the latter. The gap is for a machine that happens to be busy."""
PACE_PER_TRIAL_SECOND = 0.22
"""The pace on a film, over the seconds that the eye test takes, by `benchmarks/strong_describer.py`."""


@dataclass(frozen=True)
class Chosen:
    describer: str
    pace: float | None = None
    reason: str | None = None
    """Why it is the small one, unless that was asked for."""

    def announcement(self, film_seconds: float) -> str | None:
        if self.reason:
            return f"Using the small describer: {self.reason}"
        if self.describer == SMALL_DESCRIBER:
            return None
        line = f"Using {self.describer.removeprefix(THROUGH_ONNX)} as the describer"
        if self.pace and film_seconds:
            minutes = max(1, round(self.pace * film_seconds / 60))
            line += f": about {minutes} min for this video. --describer small is quicker, and tells less"
        return line


class _Unfit(Exception):
    """Why a size cannot be used."""


_made: WeakKeyDictionary[Models, dict[bool, Chosen]] = WeakKeyDictionary()
"""A batch of videos shares its models, and so its choice."""


def choose_describer(preset: PresetName, models: Models, reporter: Reporter, may_fetch: bool = True) -> Chosen:
    """Without `may_fetch` nothing is downloaded or run, and a size that has not been tried is taken on trust."""
    if preset == "fast":
        return Chosen(SMALL_DESCRIBER)
    made = _made.setdefault(models, {})
    if may_fetch not in made:
        made[may_fetch] = _choose(models, reporter, may_fetch)
    return made[may_fetch]


def fitting_sizes(device: str) -> list[Size]:
    """Those that the machine has the memory and the cores for, the largest first. It contacts nothing."""
    return [size for size in SIZES if not _shortage(size, device)]


def take_trial(describer: str, models: Models, reporter: Reporter) -> Trial:
    """Give one of our own exports the eye test, and keep the result. Its loading is not timed."""
    models.open(QWEN, describer)
    asker = Asker(open_chat(describer, None, True, "trial", models), {}, reporter, reporter.warning)
    failure = None
    began = time.perf_counter()
    try:
        asker.test_eyes()
    except DescriberError as error:
        failure = str(error).replace(ADVICE, "").rstrip(". ")
    finally:
        models.close(QWEN, describer)
    trial = Trial(round(time.perf_counter() - began, 2), failure)
    if export := QWEN.export(describer, models.device):
        keep_trial(export, trial)
    return trial


def _choose(models: Models, reporter: Reporter, may_fetch: bool) -> Chosen:
    """The hub is asked once. If it does not answer, only a size that is in the cache will do."""
    device = models.device
    reason = _shortage(SIZES[-1], device)
    hub_is_shut = False
    for size in fitting_sizes(device):
        if not size.export(device).ready:
            if hub_is_shut:
                continue
            if obstacle := hub_obstacle(size.checkpoint):
                hub_is_shut = True
                reason = f"{size.checkpoint} cannot be downloaded ({obstacle})"
                continue
        try:
            return Chosen(size.describer, _pace(size, models, reporter, may_fetch))
        except (_Unfit, ModelError) as error:
            reason = str(error)
    return Chosen(SMALL_DESCRIBER, reason=reason)


def _shortage(size: Size, device: str) -> str | None:
    needed, memory = size.memory(device), hardware.memory(device)
    if needed > memory:
        kind = "GPU memory" if device == "cuda" else "memory"
        return f"{size.checkpoint} needs {needed / 1e9:.1f} GB of {kind}, and there is {memory / 1e9:.1f}"
    if device == "cpu" and size.pace_on_cpu() > REASONABLE_PACE:
        return f"{size.checkpoint} would be too slow on so few cores"
    return None


def _pace(size: Size, models: Models, reporter: Reporter, may_fetch: bool) -> float | None:
    """Fetches and tries the size, if that has not been done."""
    device = models.device
    export = size.export(device)
    if not export.ready:
        _check_disk(size, device)
    trial = last_trial(export)
    if not (trial and export.ready):
        if not may_fetch:
            return size.pace_on_cpu() if device == "cpu" else None
        if not export.ready:
            reporter.notice(f"Trying {size.checkpoint}, which takes {size.disk(device) / 1e9:.0f} GB of disk")
        trial = take_trial(size.describer, models, reporter)
    if trial.failure:
        raise _Unfit(trial.failure)
    pace = trial.seconds * PACE_PER_TRIAL_SECOND
    if pace > SLOWEST_PACE:
        raise _Unfit(f"{size.checkpoint} would take {pace:.0f} times as long as the film")
    return pace


def _check_disk(size: Size, device: str) -> None:
    place = cache_root().absolute()
    free = shutil.disk_usage(next(folder for folder in (place, *place.parents) if folder.exists())).free
    if free < size.disk(device):
        raise _Unfit(f"{size.checkpoint} needs {size.disk(device) / 1e9:.0f} GB of disk, and {free / 1e9:.0f} is free")
