"""From a script to the narrated film."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from vidid.clock import clock
from vidid.errors import UsageError
from vidid.intervals import Interval, spans
from vidid.models.narrator import Narrator
from vidid.narration import mixing
from vidid.narration.recut import Recut, with_holds, write_recut
from vidid.narration.takes import MAX_SHIFT_SECONDS, RATE, Sound, Take, mastered, takes
from vidid.narration.tracks import FILM_CODECS, carried
from vidid.progress import Reporter
from vidid.records import Cue, Description, Source


@dataclass(frozen=True)
class Film:
    video: Path
    source: Source
    speech: Sequence[Interval]
    cues: Sequence[Cue] = ()
    track: int | None = None


@dataclass(frozen=True)
class Narration:
    narrator: Narrator
    pronunciations: Mapping[str, str] = field(default_factory=dict)
    levels: mixing.Levels = field(default_factory=mixing.Levels)
    extended: bool = False
    voice_only: bool = False
    span: Interval = (0.0, math.inf)
    sole_sound: bool = False
    """Whether the mix replaces an MP4's sound. Browsers and platforms ignore a second track."""

    def say(self, text: str, speed: float = 1.0) -> Sound:
        return self.narrator.say([self._respelt(text)], speed)[0]

    def _respelt(self, text: str) -> str:
        spelt = {name.casefold(): sounds for name, sounds in self.pronunciations.items()}
        names = "|".join(map(re.escape, sorted(spelt, key=len, reverse=True))) or "(?!)"
        return re.sub(rf"(?i)(?<!\w)(?:{names})(?!\w)", lambda name: spelt.get(name[0].casefold(), name[0]), text)

    def timed(self, script: Sequence[Description], film: Film) -> tuple[Recut, list[Description]]:
        """How the film is cut, and the lines on its new clock."""
        if (span := (self.span[0], min(self.span[1], film.source.duration)))[0] >= span[1]:
            raise UsageError(f"--from must be before --to, and before the film ends at {clock(film.source.duration)}.")
        lines = self._spoken_lines(script, film)
        if self.extended:
            lengths = {each.text: len(mastered(self.say(each.text), self.narrator.rate)) / RATE for each in lines}
            return with_holds(lines, film.speech, spans(film.cues), span, lengths.__getitem__)
        recut = Recut(span)
        return recut, [replace(each, start=recut.at(each.start), end=recut.at(each.end)) for each in lines]

    def takes(self, recut: Recut, lines: Sequence[Description], film: Film) -> Iterator[Take]:
        """Of what `timed` gives."""
        speech = [piece for span in film.speech for piece in recut.pieces(span)]
        return takes(lines, speech, recut.duration, self.say, self.narrator.rate)

    def write(self, script: Sequence[Description], film: Film, target: Path, reporter: Reporter) -> tuple[int, int]:
        """Returns how many lines were spoken, and how many left out."""
        written = self._spoken_lines(script, film)
        too_late = [line for line in script if film.source.duration <= line.start < self.span[1]]
        for line in too_late:
            cause = f"is after the film's end at {clock(film.source.duration)}"
            reporter.warning(f"{clock(line.start)} {cause}, and is left out: {line.text}")
        for line in written:
            if words := self.narrator.unsayable(self._respelt(line.text)):
                advice = "--pronounce can spell it another way."
                reporter.warning(f"{clock(line.start)} has what this voice cannot say: {' '.join(words)}. {advice}")
        recut, lines = self.timed(script, film)
        heard: list[Description] = []

        def spoken() -> Iterator[Take]:
            with reporter.task("Speaking", recut.duration) as advance:
                for line, take in zip(written, self.takes(recut, lines, film), strict=True):
                    advance(take.start)
                    if fault := self._fault(line, take, recut):
                        reporter.warning(f"{clock(line.start)} {fault}: {line.text}")
                    if take.sound is not None and take.sound.any():
                        heard.append(line)
                    yield take

        with TemporaryDirectory(prefix="vidid-") as folder:
            if self.voice_only:
                mixing.write_voice(spoken(), recut.duration, target, Path(folder))
            else:
                self._write_mix(spoken(), recut, film, target, Path(folder), reporter)
        return len(heard), len(written) - len(heard) + len(too_late)

    def _spoken_lines(self, script: Sequence[Description], film: Film) -> list[Description]:
        end = min(self.span[1], film.source.duration)
        return sorted((line for line in script if self.span[0] <= line.start < end), key=lambda line: line.start)

    def _fault(self, line: Description, take: Take, recut: Recut) -> str | None:
        if take.sound is None:
            cause = "needs the film to pause, as --extended does" if take.line.pause else "has no room between speech"
            return f"{cause}, and is left out"
        if not take.sound.any():
            return "has nothing that can be spoken, and is left out"
        start = recut.source_time(take.start)
        if self.extended and abs(start - line.start) > MAX_SHIFT_SECONDS:
            return f"is in the middle of speech, so it is spoken at {clock(start)}"
        return None

    def _write_mix(
        self, spoken: Iterator[Take], recut: Recut, film: Film, target: Path, scratch: Path, reporter: Reporter
    ) -> None:
        video, track, suffix = film.video, film.track, target.suffix.lower()
        if recut.holds or recut.span != (0.0, film.source.duration):
            video, track = scratch / f"recut{suffix if suffix in FILM_CODECS else '.flac'}", None
            with reporter.task("Cutting the film"):
                write_recut(recut, film.video, film.track, film.source.frame_rate or 25, film.cues, video)
        has_tracks = suffix in FILM_CODECS and not self.sole_sound
        tracks = carried(video, target, scratch, reporter) if has_tracks else None  # before the lines are spoken
        sound = mixing.mix(spoken, recut.duration, video, track, self.levels, scratch)
        if tracks:
            tracks.write(sound, self.narrator.language, target)
            if tracks.container not in {"mp4", "matroska"}:
                reporter.warning(f"{target}: cannot mark a track as for the visually impaired. .mp4 and .mkv can.")
        elif self.sole_sound:
            mixing.write_sole_mix(sound, video, target)
        else:
            mixing.write_sound(sound, target)
