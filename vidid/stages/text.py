"""Says what kind of thing each block of on-screen text is."""

from vidid.english.grammar import is_word
from vidid.models.registry import DISTILBERT
from vidid.ocr.kinds import classify_text
from vidid.ocr.spacing import respaced
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    blocks = job.read(layout.TEXT_BLOCKS)
    for block in blocks:
        block.text = respaced(block.text, lambda word: is_word(word) or job.model(DISTILBERT).knows(word))
    job.write(layout.TEXT, classify_text(blocks, job.read(layout.DIALOGUE), job.read(layout.SHOTS)))
