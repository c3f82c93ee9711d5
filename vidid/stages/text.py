"""Puts the lines of writing together, and says what each block is for and whether the speech tells it."""

from functools import cache

from vidid.english.grammar import is_word
from vidid.intervals import spans
from vidid.models.registry import DISTILBERT, MINILM
from vidid.ocr.blocks import blocks
from vidid.ocr.captions import is_person, with_name_captions
from vidid.ocr.joining import whole_lines
from vidid.ocr.kinds import with_credits, with_logos_and_subtitles
from vidid.ocr.legibility import Lexicon
from vidid.ocr.roles import with_roles
from vidid.ocr.said import heard_speech, is_said
from vidid.ocr.spacing import respaced
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    speech = job.read(layout.DIALOGUE)
    lexicon = Lexicon.of(speech, lambda word: is_word(word) or job.model(DISTILBERT).knows(word))
    writing = blocks(whole_lines(job.read(layout.TEXT_LINES)))
    for block in writing:
        block.text = respaced(block.text, lexicon.is_word)
    is_a_person = cache(lambda name: is_person(name, job.model(DISTILBERT)))
    writing = with_name_captions(writing, job.read(layout.FACE_TRACKS), is_a_person)
    writing = with_logos_and_subtitles(writing, speech, job.read(layout.SHOTS))
    writing = with_roles(with_credits(writing), lexicon)
    heard = heard_speech(speech, spans(job.read(layout.VOICED)))
    for block in writing:
        if block.kind == "title" or block.role == "formula":
            block.said = is_said(block, heard, lambda texts: job.model(MINILM)(texts))
    job.write(layout.TEXT, writing)
