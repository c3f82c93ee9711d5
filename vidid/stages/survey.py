"""Finds the creatures, things and places that the film has."""

import re
from collections import Counter
from collections.abc import Sequence

from vidid.describe.survey import own_names, survey, weigh
from vidid.english.wordnet import is_common
from vidid.intervals import touching
from vidid.link.tagger import Tagger
from vidid.models.registry import SIGLIP
from vidid.ocr.kinds import credit_spans
from vidid.records import ScreenText
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    said = " ".join(line.text for line in job.read(layout.DIALOGUE) if line.text)
    spoken = re.findall(r"\b[a-z]{3,}\b", said)  # a word with a capital is a name
    words = Counter(spoken + written_words(job.read(layout.TEXT), job.read(layout.SHOTS)[-1].end))
    times = [keyframe.time for shot in job.read(layout.SHOTS) for keyframe in shot.keyframes]
    with job.reporter.task("Finding what recurs"):
        own = own_names(word for word, _ in words.most_common())
        names, log_odds = weigh(job.read(layout.KEYFRAME_VECTORS), own, Tagger(job.model(SIGLIP)))
        job.write(layout.SURVEY, survey(times, names, log_odds))


def written_words(writing: Sequence[ScreenText], duration: float) -> list[str]:
    """Less people's names, which may be nouns too. A heading has capitals, so only a rare word with one is a name."""
    rolls = credit_spans(writing, duration)
    blocks = (block for block in writing if not touching(rolls, (block.start, block.end)))
    text = " ".join(block.text for block in blocks if block.kind != "logo" and block.role != "name")
    words = re.findall(r"\b[A-Za-z]{3,}\b", text)
    return [word.lower() for word in words if word.islower() or is_common(word.lower())]
