"""The stage that sorts the writing on screen."""

from vidid.extract.titles import sort_writing
from vidid.records import ScreenText, Shot, Speech
from vidid.stages.job import WRITING, Job
from vidid.store.writing import Staging


def text(job: Job, out: Staging) -> None:
    folder = job.folder
    blocks, speech = folder.read(WRITING, ScreenText), folder.read("speech.jsonl", Speech)
    out.records("text.jsonl", sort_writing(blocks, speech, folder.read("shots.jsonl", Shot)))
