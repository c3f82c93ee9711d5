"""Word error rate, by jiwer, and diarisation error, by pyannote.metrics with no collar."""

import re
from collections.abc import Sequence
from pathlib import Path

import jiwer
from msgspec import Struct
from pyannote.core import Annotation, Segment
from pyannote.metrics.diarization import DiarizationErrorRate

from vidid.errors import InputError
from vidid.media.text import parse_records, read_text
from vidid.records import Turn


class WordScore(Struct):
    wer: float
    """In percent."""
    errors: int
    words: int


class SpeakerScore(Struct):
    """In percent of the reference's speech, in which an overlap counts for each of its speakers."""

    der: float
    confusion: float
    missed: float
    false_alarm: float
    seconds: float


def plain_words(text: str) -> list[str]:
    """In lower case and without punctuation."""
    return re.sub(r"[^\w\s]|_", "", text.lower()).split()


def score_words(reference: Sequence[str], hypothesis: Sequence[str]) -> WordScore:
    edits = jiwer.process_words(" ".join(reference), " ".join(hypothesis))
    errors = edits.substitutions + edits.deletions + edits.insertions
    return WordScore(round(100 * errors / max(1, len(reference)), 2), errors, len(reference))


def read_turns(path: Path, encoding: str | None = None) -> dict[str, list[Turn]]:
    """By recording, from RTTM. A transcript's JSONL is one recording with no name."""
    text = read_text(path, encoding)
    if text.lstrip().startswith("{") or not text.strip():
        return {"": parse_records(text, path, Turn, may_be_empty=True)}
    turns: dict[str, list[Turn]] = {}
    for number, fields in enumerate(map(str.split, text.splitlines()), 1):
        try:
            if fields and not fields[0].startswith((";;", "SPKR-INFO")):
                start = float(fields[3])
                turns.setdefault(fields[1], []).append(Turn(start, start + float(fields[4]), fields[7]))
        except (IndexError, ValueError) as error:
            raise InputError(f"{path}, line {number}: is not RTTM, nor a transcript's JSONL") from error
    return turns


def score_speakers(recordings: Sequence[tuple[Sequence[Turn], Sequence[Turn]]]) -> SpeakerScore:
    """Each is the reference and the hypothesis. Speakers are matched anew in each."""
    metric = DiarizationErrorRate()
    for reference, hypothesis in recordings:
        scored_time = _annotation([*reference, *hypothesis]).get_timeline().support()
        metric(_annotation(reference), _annotation(hypothesis), uem=scored_time)
    errors = [metric.accumulated_[part] for part in ("confusion", "missed detection", "false alarm")]
    speech = max(metric.accumulated_["total"], 1e-9)
    der, confusion, missed, false_alarm = (round(100 * seconds / speech, 2) for seconds in (sum(errors), *errors))
    return SpeakerScore(der, confusion, missed, false_alarm, round(speech, 3))


def _annotation(turns: Sequence[Turn]) -> Annotation:
    """One speaker's overlapping turns are merged, so that they count once."""
    annotation = Annotation()
    for turn in turns:
        annotation[Segment(turn.start, turn.end), turn.speaker] = turn.speaker
    return annotation.support()
