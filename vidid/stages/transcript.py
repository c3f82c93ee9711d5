"""Writes who says what, as the user has edited it, with each voice tied to a person."""

from collections import defaultdict

from vidid.intervals import total
from vidid.link.name_captions import captioned
from vidid.records import Speaker, Turn
from vidid.speech.edits import apply_edits
from vidid.speech.speakers import speaker_during, tie_voices
from vidid.speech.subtitled import tagged
from vidid.stages.declaration import SPEECH_EDITS
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    utterances, given = apply_edits(job.read(layout.HEARD), job.read(SPEECH_EDITS))
    turns = [Turn(said.start, said.end, said.speaker) for said in utterances]
    names = {person.id: person.name for person in job.read(layout.PEOPLE) + job.read(layout.UNSEEN)}
    tracks = job.read(layout.TRACKS)
    captions = captioned(job.read(layout.TEXT), tracks)
    ties = tie_voices(turns, tracks, [(caption.span, caption.track) for caption in captions if caption.is_sure])
    for speaker, name in given.items():  # to give a voice a person's id or name is to say that it is theirs
        if person := next((who for who, own in names.items() if name and name in (who, own)), None):
            ties[speaker] = person
    tags = {}
    for cue in job.read(layout.CUES):
        if name := tagged(cue.text, cue):
            tags[speaker_during((cue.start, cue.start + 0.1), turns)] = name
    spans = defaultdict(list)
    for said in utterances:
        said.person = ties.get(said.speaker)
        spans[said.speaker].append((said.start, said.end))
    speakers = []
    for who, own in spans.items():
        options = (given.get(who), names.get(ties.get(who, "")), tags.get(who))
        name = next((option for option in options if option and option not in names and option not in spans), None)
        speakers.append(Speaker(who, name, ties.get(who), round(total(own), 3)))
    job.write(layout.TRANSCRIPT, utterances)
    job.write(layout.SPEAKERS, speakers)
