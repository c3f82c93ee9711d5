"""The narrator's voice in the page: hearing a line, knowing whether it will be spoken, and narrating the film."""

import io
import wave
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock

from msgspec import Struct

from vidid.errors import InputError
from vidid.models.cache import cache_root
from vidid.models.narrator import Narrator
from vidid.narration.mixing import Levels, pcm
from vidid.narration.narrate import Film, Narration
from vidid.narration.takes import Sound
from vidid.narration.voices import default_voice, script_language
from vidid.progress import Reporter
from vidid.records import Description
from vidid.script.lines import script_order
from vidid.view import Index

LINES_BEFORE = 2
"""A line's take may start late because of those before it. One that is further back has no effect worth the wait."""
SOUNDS_KEPT = 64


class Voicing(Struct):
    """The page's choices for narration."""

    pronounce: dict[str, str] = {}
    extended: bool = False
    duck: float = 12.0
    voice: float = 0.0
    r128: bool = False


class _RememberingNarrator(Narrator):
    """The lines around one that is being typed are spoken again and again."""

    def __init__(self, name: str) -> None:
        super().__init__(name, Reporter())
        self._said = lru_cache(SOUNDS_KEPT)(super().say)

    def say(self, texts: Sequence[str], speed: float = 1.0) -> list[Sound]:
        return self._said(tuple(texts), speed)


class Voice:
    def __init__(self, index: Index) -> None:
        self._index, self._speaking = index, Lock()

    @property
    def is_ready(self) -> bool:
        """Whether it can speak at once, with no download."""
        with suppress(InputError):  # its language has no voice
            return bool(find_spec("espeakng_loader")) and any((cache_root() / "voices").rglob(f"{self._name}.onnx"))
        return False

    def wav(self, text: str, voicing: Voicing) -> bytes:
        with self._speaking, wave.open(file := io.BytesIO(), "wb") as sound:
            sound.setparams((1, 2, self._narrator.rate, 0, "NONE", ""))
            sound.writeframes(pcm(self._narration(voicing).say(text).clip(-1, 1)))
        return file.getvalue()

    def speaks(self, line: Description, others: Sequence[Description], film: Film, voicing: Voicing) -> bool:
        """Whether narration would find it room among the other lines. This is narration's own code that decides."""
        place = bisect_left(others, script_order(line), key=script_order)
        before = others[max(0, place - LINES_BEFORE) : place]
        with self._speaking:
            narration = self._narration(voicing)
            recut, lines = narration.timed([*before, line, *others[place : place + 1]], film)
            takes = narration.takes(recut, lines, film)
            return next(take.sound is not None for take in takes if take.line.id == line.id)

    def narrate(
        self, script: Sequence[Description], film: Film, voicing: Voicing, target: Path, reporter: Reporter
    ) -> Path:
        with self._speaking:
            self._narration(voicing).write(script, film, target, reporter)
        return target

    @cached_property
    def _name(self) -> str:
        return default_voice(script_language(self._index.script, self._index.settings.language_written))

    @cached_property
    def _narrator(self) -> Narrator:
        return _RememberingNarrator(self._name)

    def _narration(self, voicing: Voicing) -> Narration:
        levels = Levels(voicing.duck, voicing.voice, -23 if voicing.r128 else None)
        return Narration(self._narrator, voicing.pronounce, levels, voicing.extended)
