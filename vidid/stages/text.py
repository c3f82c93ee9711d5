"""Says what kind of thing each block of on-screen text is."""

from vidid.records import ScreenText, Shot, Speech
from vidid.stages.declaration import Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging


def text(job: Job, out: Staging) -> None:
    from vidid.ocr.kinds import classify_text

    folder = job.folder
    blocks, speech = folder.read(layout.TEXT_BLOCKS, ScreenText), folder.read(layout.SPEECH, Speech)
    out.records(layout.TEXT, classify_text(blocks, speech, folder.read(layout.SHOTS, Shot)))


STAGE = Stage(
    text,
    "extract",
    inputs=("picture", "speech"),
    files=(layout.TEXT,),
)
