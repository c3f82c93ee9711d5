"""Score how finished indexes tell the writing on screen, against the truth in writing/HALF/.

    python benchmarks/lectures.py HALF FOOTAGE VIDEO_FOLDER
    vidid index VIDEO_FOLDER --extended --describer small
    python benchmarks/writing.py HALF VIDEO_FOLDER [--index-dir DIR] [--verbose]

The first command composes the videos that have a plan. For each of the others, `source` in its truth file says where to
get it: put it in VIDEO_FOLDER under that file's stem, with its subtitles. Their truth is model-labelled, from the
frames and the speech, and was written before any output was read. Change nothing because of the test half.

told      Of the writing that matters and is not said: lines that start within 3 s of its appearing hold its words.
repeats   Of the readings: most of the words that it reads are of writing that the speech tells.
broken    Readings with words that are neither whole pieces of the writing nearby nor FRAMING: fragments, or garbled.
unjudged  Such readings while a page is on screen, since the truth does not hold all of a page's words. Check by eye.
names     Name captions whose face has that name (right), has another or lost it to another face (wrong), or has none.
stray     People with a name that no caption and no speech gives, such as a place's.
audit     Videos for which `vidid audit` gives the verdict. A false none is "none" where unsaid writing matters.
"""

import argparse
import json
import re
import subprocess
import sys
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from rapidfuzz.distance import Levenshtein
from writing_truth import FOLDER, HALVES, NameCaption, Truth, Writing, read_truth

from vidid.records import Description, Person, Track
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.location import locate

IN_TIME_SECONDS = 3.0
NEARBY_SECONDS = 20.0
"""A reading is compared with the writing that is on screen this near to it: a late one is not thereby garbled."""
LETTERS_TO_A_SLIP = 6
MOST_SLIPS = 2
FACE_MARGIN = 0.2
"""As a share of a face's width: a head moves between the sightings of its track."""
VIDEO_SUFFIXES = (".mp4", ".webm")

MAY_BE_EXCERPTED = {"legal", "credits", "subtitle", "page", "code", "chart", "formula"}
FRAMING = set(
    """a an the and of on in at with by to for is are it its then also now new next more left right top bottom above
    below text title titled heading headed headline slide card caption captioned label labelled labeled name named sign
    logo ticker words writing written screen reads read says appears appear shows shown bullet bullets point points list
    column address web website link email phone number page browser chart graph table diagram formula equation code
    credits credit roll end closing opening copyright legal notice disclaimer photo photograph another language alphabet
    """.split()
)
"""Words with which a line may introduce or sum up writing."""
ADDRESS_MARKS = {"http", "https", "www", "w", "dot", "slash", "colon", "dash", "hyphen", "at"}
HONORIFICS = {"dr", "prof", "mr", "mrs", "ms"}
SPOKEN_SIGNS = {"&": " and ", "%": " percent ", "+": " plus ", "doctor": "dr", "professor": "prof"}
UNSPEAKABLE = re.compile("[•·*|\u2190-\u21ff\u25a0-\u27bf]")
"""Bullets, arrows, shapes and ticks."""


@dataclass
class Score:
    counts: Counter[str] = field(default_factory=Counter)
    misses: list[str] = field(default_factory=list)

    def miss(self, what: str, time: float, text: str) -> None:
        self.counts[what] += 1
        self.misses.append(f"{what:>10} {time:6.1f}  {text}")


def words_of(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    plain = "".join(sign for sign in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(sign))
    plain = re.sub(r"['’]|(?<=\d),(?=\d)", "", plain)
    for sign, spoken in SPOKEN_SIGNS.items():
        plain = plain.replace(sign, spoken)
    return re.findall(r"\d+|[^\W\d_]+", plain)


def is_close(heard: str, written: str) -> bool:
    """A letter or two may differ, but no digit."""
    if re.sub(r"\D", "", heard) != re.sub(r"\D", "", written):
        return False
    return Levenshtein.distance(heard, written) <= min(MOST_SLIPS, len(written) // LETTERS_TO_A_SLIP)


def find(thing: Writing, words: list[str], forgiving: bool) -> slice | None:
    """The run of words that reads the whole thing. An address may be read as it is written or as it is spoken."""
    ignored = ADDRESS_MARKS if thing.kind == "address" else set()
    joint = "" if forgiving or ignored else " "
    written = joint.join(word for word in words_of(thing.text) if word not in ignored)
    for first in range(len(words)):
        for last in range(len(words), first, -1):
            heard = joint.join(word for word in words[first:last] if word not in ignored)
            if heard == written or (forgiving and is_close(heard, written)):
                return slice(first, last)
    return None


def score_told(truth: Truth, lines: list[Description], score: Score) -> None:
    for thing in truth.writing:
        if thing.said or not thing.matters:
            continue
        score.counts["unsaid"] += 1
        earliest = thing.start - IN_TIME_SECONDS
        latest = thing.start + thing.entrance + IN_TIME_SECONDS
        in_time = " ".join(line.text for line in lines if earliest <= line.start <= latest)
        if find(thing, words_of(in_time), forgiving=True):
            score.counts["told"] += 1
        elif elsewhere := [line for line in lines if find(thing, words_of(line.text), forgiving=True)]:
            score.miss("mistimed", thing.start, f"{thing.text} (told at {elsewhere[0].start:.1f})")
        else:
            score.miss("untold", thing.start, thing.text)


def seconds_from(thing: Writing, time: float) -> float:
    return max(thing.start - time, time - thing.end, 0.0)


def take_apart(reading: Description, nearby: list[Writing]) -> tuple[list[Writing], list[str]]:
    """For each word that is accounted for, the writing that it reads; and the words that are left over."""
    words = words_of(reading.text)
    sources: list[Writing] = []
    for thing in sorted(nearby, key=lambda thing: (-len(thing.text), seconds_from(thing, reading.start))):
        if run := find(thing, words, forgiving=False):
            sources += [thing] * len(words[run])
            del words[run]
    excerpted = [thing for thing in nearby if thing.kind in MAY_BE_EXCERPTED]
    excerpted.sort(key=lambda thing: seconds_from(thing, reading.start))
    left_over = []
    for word in words:
        if word in FRAMING:
            continue
        if source := next((thing for thing in excerpted if word in words_of(thing.text)), None):
            sources.append(source)
        else:
            left_over.append(word)
    return sources, left_over


def score_reading(truth: Truth, reading: Description, score: Score) -> None:
    score.counts["readings"] += 1
    nearby = [thing for thing in truth.writing if seconds_from(thing, reading.start) <= NEARBY_SECONDS]
    sources, left_over = take_apart(reading, nearby)
    if sum(thing.said for thing in sources) > (len(sources) + len(left_over)) / 2:
        score.miss("repeats", reading.start, reading.text)
    text = f"{reading.text} [{' '.join(left_over)}]"
    written = " ".join(word for thing in nearby for word in words_of(thing.text))
    pages = [thing for thing in nearby if thing.kind == "page"]
    if UNSPEAKABLE.search(reading.text):
        score.miss("garbled", reading.start, text)
    elif left_over and any(seconds_from(page, reading.start) <= IN_TIME_SECONDS for page in pages):
        score.miss("unjudged", reading.start, text)
    elif left_over:
        score.miss("fragment" if all(word in written for word in left_over) else "garbled", reading.start, text)


def bare_name(name: str) -> str:
    """Without an honorific, or a role after a comma."""
    return "".join(word for word in words_of(name.partition(",")[0]) if word not in HONORIFICS)


def is_called(person: Person, name: str) -> bool:
    return person.name is not None and is_close(bare_name(person.name), bare_name(name))


def person_under(caption: NameCaption, tracks: list[Track]) -> str | None:
    for track in tracks:
        if box := track.box_at(caption.time):
            left, top, right, bottom = box
            margin = FACE_MARGIN * (right - left)
            if left - margin <= caption.x <= right + margin and top - margin <= caption.y <= bottom + margin:
                return track.person
    return None


def score_names(truth: Truth, people: list[Person], tracks: list[Track], score: Score) -> None:
    judged = set()
    for caption in truth.captions:
        score.counts["captions"] += 1
        meant = person_under(caption, tracks)
        on_screen = {track.person for track in tracks if track.box_at(caption.time)}
        named = next((person for person in people if person.id == meant and person.name), None)
        others = [person for person in people if person.id in on_screen - {meant} and is_called(person, caption.name)]
        judged.add(meant)
        if others:
            score.miss("wrong", caption.time, f"{caption.name} is given to {others[0].id}, not to {meant}")
        elif named is None:
            score.miss("unnamed", caption.time, f"{caption.name} ({meant or 'no face found'})")
        elif is_called(named, caption.name):
            score.counts["right"] += 1
        else:
            score.miss("wrong", caption.time, f"{caption.name} is called {named.name}")
    known = [caption.name for caption in truth.captions] + truth.spoken_names
    for person in people:
        if person.name and person.id not in judged and not any(is_called(person, name) for name in known):
            score.miss("stray", person.named_from or 0.0, f"{person.id} is called {person.name}")


def score_audit(truth: Truth, needs: str | None, score: Score) -> None:
    score.counts["videos"] += 1
    if needs == truth.needs:
        score.counts["agreed"] += 1
    else:
        score.miss("audit", 0.0, f"says {needs or 'nothing'}, not {truth.needs}: {truth.why}")
    if needs == "none" and (unsaid := [thing for thing in truth.writing if thing.matters and not thing.said]):
        score.miss("false none", unsaid[0].start, unsaid[0].text)


def audit(index: Path) -> str | None:
    command = [sys.executable, "-m", "vidid", "audit", str(index), "--json"]
    result = subprocess.run(command, capture_output=True, text=True)
    if not result.stdout.strip():
        print(f"{index}: `vidid audit` gave no row, and exit status {result.returncode}", file=sys.stderr)
        return None
    return json.loads(result.stdout)["needs"]


def score_index(truth: Truth, folder: IndexFolder, needs: str | None) -> Score:
    """An index that is missing or unfinished has told nothing."""
    score = Score()
    lines = folder.optional(layout.DESCRIPTIONS)
    if lines is None:
        print(f"{folder.path}: has no script", file=sys.stderr)
    score_told(truth, lines or [], score)
    for line, provenance in zip(lines or [], folder.optional(layout.PROVENANCE) or [], strict=True):
        if provenance.occasion and provenance.occasion.kind == "text":
            score_reading(truth, line, score)
    score_names(truth, folder.optional(layout.PEOPLE) or [], folder.optional(layout.TRACKS) or [], score)
    score_audit(truth, needs, score)
    return score


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} {part / whole:4.0%}" if whole else "-"


def row(name: str, *cells: object) -> str:
    return f"{name:36}" + "".join(f"{cell:>13}" for cell in cells)


def figures(name: str, counts: Counter[str]) -> str:
    return row(
        name,
        share(counts["told"], counts["unsaid"]),
        share(counts["repeats"], counts["readings"]),
        counts["fragment"] + counts["garbled"],
        counts["unjudged"],
        share(counts["right"], counts["captions"]),
        counts["wrong"],
        counts["unnamed"],
        counts["stray"],
        share(counts["agreed"], counts["videos"]),
        counts["false none"],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("half", choices=HALVES)
    parser.add_argument("videos", type=Path)
    parser.add_argument("--index-dir", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list each miss")
    arguments = parser.parse_args()
    headings = "told,repeats,broken,unjudged,names right,wrong,unnamed,stray,audit,false none"
    print(row("video", *headings.split(",")))
    total: Counter[str] = Counter()
    for path in sorted((FOLDER / arguments.half).glob("*.json")):
        candidates = (arguments.videos / (path.stem + suffix) for suffix in VIDEO_SUFFIXES)
        video = next((video for video in candidates if video.is_file()), None)
        if video is None:
            print(f"{path.stem}: is not in {arguments.videos}, and is left out", file=sys.stderr)
            continue
        _, folder = locate(video, arguments.index_dir)
        score = score_index(read_truth(path), folder, audit(folder.path) if folder.path.is_dir() else None)
        total += score.counts
        print(figures(path.stem, score.counts))
        if arguments.verbose:
            print(*score.misses, sep="\n")
    print(figures("all", total))


if __name__ == "__main__":
    main()
