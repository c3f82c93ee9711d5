"""The script that a chat model writes from plain contact sheets, with none of vidid's people, events or placing.

    python benchmarks/contact_sheets.py INDEXED_VIDEO DESCRIBER SCRIPT.srt

It is what vidid's script must match. The model gets four minutes at a time: a frame a second at 340 pixels, the
dialogue and the gaps. It notes events and then writes, and its lines are used as they come.
"""

import math
import sys
from functools import partial
from pathlib import Path

from msgspec import Struct

import vidid
from vidid.chat import batch_label, open_chat
from vidid.chat.asking import Asker
from vidid.chat.requests import Request
from vidid.chat.sheets import Cell, fitted, sheets
from vidid.chat.texts import dialogue_in, section, timed
from vidid.english.grammar import count_words
from vidid.errors import Pending
from vidid.intervals import intersection
from vidid.media.stills import Stills
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import Cue
from vidid.script.formats.srt import cues_text
from vidid.script.placement import seconds_for

PART_SECONDS, FRAME_SIDE, WPM = 240, 340, 180
INSTRUCTIONS = """You write audio description for blind viewers, to a professional standard. You are shown part of \
a film on
contact sheets, a frame a second, with its dialogue and the gaps in which a narrator can speak. First note the events:
who does what, and when. Then write the script. Each line lies inside a gap, at three words a second, and starts after
the one before has been spoken. Use the present tense, say only what is seen, and use no camera talk. Call each person
by one steady visual label, or by a name once the film has given it. Read out titles. A listener must be able to follow
the story."""


class Timed(Struct):
    start: float
    text: str


class Script(Struct):
    events: list[Timed]
    lines: list[Timed]


def main(video: Path, describer: str, target: Path) -> None:
    index, stills = vidid.open_index(video), Stills(video)
    source, duration = index.manifest.source, index.shots[-1].end
    size = fitted(stills.at(0).size, FRAME_SIDE)
    count = max(1, round(duration / PART_SECONDS))
    requests = []
    for k in range(count):
        part = (k * duration / count, (k + 1) * duration / count)
        cells = [Cell(f"{t} s", partial(stills.at, t)) for t in range(math.ceil(part[0]), math.ceil(part[1]))]
        gaps = (timed(a, b, f"room for {int((b - a) * WPM / 60)} words") for a, b in intersection([part], index.gaps))
        texts = [section("Dialogue so far", dialogue_in((0, part[1]), index.dialogue)), section("Gaps", gaps)]
        parts = [*sheets(source.fingerprint, cells, size), *texts]
        requests.append(Request(f"sheets-{k}", f"part {k + 1}", INSTRUCTIONS, parts, Script))
    chat = open_chat(describer, None, True, batch_label(source), Models())
    answers = Asker(chat, {}, Reporter(), print).ask("sheets", "", requests)
    lines = [line for answer in answers if answer for line in answer.lines]
    cues = [Cue(line.start, line.start + seconds_for(count_words(line.text), WPM), line.text) for line in lines]
    target.write_text(cues_text(cues), "utf-8")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
    except Pending as waiting:
        print(waiting)
