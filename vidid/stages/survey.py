"""Finds the creatures, things and places that the film has."""

import re
from collections import Counter

from vidid.describe.survey import own_names, survey, weigh
from vidid.link.tagger import Tagger
from vidid.models.registry import SIGLIP
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    said = [line.text for line in job.read(layout.DIALOGUE) if line.text]
    written = [block.text.lower() for block in job.read(layout.TEXT) if block.kind not in {"credits", "logo"}]
    words = Counter(re.findall(r"\b[a-z]{3,}\b", " ".join(said + written)))  # a spoken word with a capital is a name
    times = [keyframe.time for shot in job.read(layout.SHOTS) for keyframe in shot.keyframes]
    with job.reporter.task("Finding what recurs"):
        own = own_names(word for word, _ in words.most_common())
        names, log_odds = weigh(job.read(layout.KEYFRAME_VECTORS), own, Tagger(job.model(SIGLIP)))
        job.write(layout.SURVEY, survey(times, names, log_odds))
