"""Writes who says what, as the user has edited it, with each voice tied to a person."""

from collections import defaultdict

from vidid.records import Cue, Speaker, Track, Turn, Utterance
from vidid.stages.declaration import PEOPLE_EDITS, SPEECH_EDITS, Stage
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.writer import Staging


def transcript(job: Job, out: Staging) -> None:
    from vidid.intervals import total
    from vidid.speech.edits import apply_edits
    from vidid.speech.speakers import speaker_during, tie_voices
    from vidid.speech.subtitled import tagged

    folder = job.folder
    utterances, given = apply_edits(folder.read(layout.HEARD, Utterance), job.edits.speech)
    turns = [Turn(each.start, each.end, each.speaker) for each in utterances]
    names = {each.id: each.name for each in folder.everyone()}
    ties = tie_voices(turns, folder.read(layout.TRACKS, Track))
    for speaker, name in given.items():  # to give a voice a person's id or name is to say that it is theirs
        if person := next((who for who, own in names.items() if name and name in (who, own)), None):
            ties[speaker] = person
    cues = folder.read(layout.CUES, Cue)
    tags = {speaker_during((x.start, x.start + 0.1), turns): name for x in cues if (name := tagged(x.text, x))}
    spans = defaultdict(list)
    for each in utterances:
        each.person = ties.get(each.speaker)
        spans[each.speaker].append((each.start, each.end))
    speakers = []
    for who, own in spans.items():
        options = (given.get(who), names.get(ties.get(who, "")), tags.get(who))
        name = next((each for each in options if each and each not in names and each not in spans), None)
        speakers.append(Speaker(who, name, ties.get(who), round(total(own), 3)))
    out.records(layout.TRANSCRIPT, utterances)
    out.records(layout.SPEAKERS, speakers)


STAGE = Stage(
    transcript,
    "extract",
    inputs=("subtitles", "speakers", "edit", PEOPLE_EDITS, SPEECH_EDITS),
    files=(layout.TRANSCRIPT, layout.SPEAKERS),
    shows_edits=True,
)
