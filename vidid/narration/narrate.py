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
from vidid.intervals import Interval
from vidid.models.narrator import Narrator
from vidid.narration import mixing
from vidid.narration.recut import Recut, with_holds, write_recut
from vidid.narration.takes import RATE, Sound, Take, mastered, takes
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
        spelt = {name.casefold(): sounds for name, sounds in self.pronunciations.items()}
        names = "|".join(map(re.escape, sorted(spelt, key=len, reverse=True))) or "(?!)"
        respelt = re.sub(rf"(?i)(?<!\w)(?:{names})(?!\w)", lambda name: spelt.get(name[0].casefold(), name[0]), text)
        return self.narrator.say([respelt], speed)[0]

    def timed(self, script: Sequence[Description], film: Film) -> tuple[Recut, list[Description]]:
        """How the film is cut, and the lines on its new clock."""
        if (span := (self.span[0], min(self.span[1], film.source.duration)))[0] >= span[1]:
            raise UsageError(f"--from must be before --to, and before the film ends at {clock(film.source.duration)}.")
        lines = sorted((each for each in script if span[0] <= each.start < span[1]), key=lambda each: each.start)
        if self.extended:
            lengths = {each.text: len(mastered(self.say(each.text), self.narrator.rate)) / RATE for each in lines}
            return with_holds(lines, film.speech, span, lengths.__getitem__)
        recut = Recut(span)
        return recut, [replace(each, start=recut.at(each.start), end=recut.at(each.end)) for each in lines]

    def takes(self, recut: Recut, lines: Sequence[Description], film: Film) -> Iterator[Take]:
        """Of what `timed` gives."""
        speech = [piece for span in film.speech for piece in recut.pieces(span)]
        return takes(lines, speech, recut.duration, self.say, self.narrator.rate)

    def write(self, script: Sequence[Description], film: Film, target: Path, reporter: Reporter) -> tuple[int, int]:
        """Returns how many lines were spoken, and how many left out."""
        recut, lines = self.timed(script, film)
        span, duration = recut.span, recut.duration
        left_out: list[Description] = []

        def spoken() -> Iterator[Take]:
            with reporter.task("Speaking", duration) as advance:
                for take in self.takes(recut, lines, film):
                    advance(take.start)
                    left_out.extend([take.line] if take.sound is None else [])
                    yield take

        with TemporaryDirectory(prefix="vidid-") as folder:
            scratch, video, track, suffix = Path(folder), film.video, film.track, target.suffix.lower()
            if self.voice_only:
                mixing.write_voice(spoken(), duration, target, scratch)
            else:
                if recut != Recut((0.0, film.source.duration), recut.holds[:0]):
                    video, track = scratch / f"recut{suffix if suffix in mixing.FILM_CODECS else '.flac'}", None
                    with reporter.task("Cutting the film"):
                        write_recut(recut, film.video, film.track, film.source.frame_rate or 25, film.cues, video)
                sound = mixing.mix(spoken(), duration, video, track, self.levels, scratch)
                if self.sole_sound:
                    mixing.write_sole_mix(sound, video, target)
                elif mixing.write_mix(sound, video, target, self.narrator.language):
                    reporter.warning(f"{target}: cannot mark a track as for the visually impaired. .mp4 and .mkv can.")
        for line in left_out:
            cause = "needs the film to pause, as --extended does" if line.pause else "has no room between speech"
            reporter.warning(f"{clock(line.start + span[0])} {cause}, and is left out: {line.text}")
        return len(lines) - len(left_out), len(left_out)
