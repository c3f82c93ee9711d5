"""Says what kind of thing each block of on-screen text is."""

from vidid.records import ScreenText, Shot
from vidid.stages.declaration import Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging


def text(job: Job, out: Staging) -> None:
    from vidid.english.grammar import is_word
    from vidid.ocr.kinds import classify_text
    from vidid.ocr.spacing import respaced

    folder = job.folder
    blocks, speech = folder.read(layout.TEXT_BLOCKS, ScreenText), folder.dialogue()
    for block in blocks:
        block.text = respaced(block.text, lambda word: is_word(word) or job.models.text.knows(word))
    out.records(layout.TEXT, classify_text(blocks, speech, folder.read(layout.SHOTS, Shot)))


STAGE = Stage(
    text,
    "extract",
    inputs=("picture", "speech"),
    files=(layout.TEXT,),
    revision=2,
)
