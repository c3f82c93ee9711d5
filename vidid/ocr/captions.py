"""Knowing a name caption: a person's name by a face, with what they are under it or after it."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from vidid.english.grammar import FUNCTION_WORDS, OTHER_SMALL_WORDS, TITLES, is_word
from vidid.intervals import overlap
from vidid.models.text import TextEncoder
from vidid.ocr.blocks import BULLET
from vidid.ocr.layout import SIZE_TOLERANCE, companions, is_right_under, joined, seconds_together, size
from vidid.records import ScreenText, Track

PARTICLES = set("al bin da das de del della den der di dos du el ibn la le ten ter van von y zu".split())
HONORIFICS = TITLES | set("dame dipl dott dra frau herr ing med mme rev sr sra".split())
NAME_WORD = re.compile(r"[^\W\d_]+(?:['’.-][^\W\d_]+)*\.?")
NAME_END = re.compile(r"\n|\s*[,|·•/(:]\s*|\s+[-–—]\s+")
SHOWN_SECONDS = 1.2
NAME_WORDS, ROLE_LINES = 4, 3
BILLED_NAMES, BILLING_SECONDS = 3, 12.0
QUESTIONS = [
    (("{} is known for", "work."), "his her", "its their", 0.9),
    (("What do you know about {}? Tell me about", "."), "him her", "it them", 0.4),
]
"""Sentences with a blank, the words that fit a person and a thing there, and the share that the former must have."""


def name_and_role(text: str) -> tuple[str, str | None]:
    name, *rest = NAME_END.split(text, maxsplit=1)
    role = ", ".join(line.strip(" ,)") for line in rest[0].splitlines()) if rest else ""
    return _usual_case(name.strip()), role or None


def own_words(name: str) -> list[str]:
    """Without "Dr.", "van" and the like."""
    return [word for word in name.split() if word.lower().rstrip(".") not in HONORIFICS and word not in PARTICLES]


def is_person(name: str, encoder: TextEncoder) -> bool:
    """Whether a language model would say "he" or "she" of it. Names of most countries pass, and places do not."""
    for pieces, person, thing, least in QUESTIONS:
        masks, _ = encoder.masked([[piece.format(name) for piece in pieces]])[0]
        chances = np.exp(encoder.log_probs(masks)[0])
        of_person, of_thing = chances[encoder.tokens(person)].sum(), chances[encoder.tokens(thing)].sum()
        if of_person < least * (of_person + of_thing):
            return False
    return True


def with_name_captions(
    blocks: Sequence[ScreenText], faces: Sequence[Track], is_a_person: Callable[[str], bool]
) -> list[ScreenText]:
    """Each name caption as one block, with the role "name"."""
    near = companions(blocks)
    found = dict(enumerate(blocks))
    for place in sorted(found, key=lambda place: blocks[place].box[1]):
        block = blocks[place]
        if place not in found or not _may_be_caption(block) or not faces_by(block, faces):
            continue
        others = sorted((other for other in near[place] if other in found), key=lambda other: blocks[other].box[1])
        is_listed = any(
            is_right_under(blocks[other], block) and _stay_together(block, blocks[other]) for other in others
        )
        if is_listed or not is_a_person(name_and_role(block.text)[0]):
            continue
        lines = [block]
        for other in others:
            is_role = size(blocks[other]) <= SIZE_TOLERANCE * size(block) and _stay_together(block, blocks[other])
            if is_role and len(lines) <= ROLE_LINES and is_right_under(lines[-1], blocks[other]):
                lines.append(found.pop(other))
        found[place] = replace(joined(lines, "\n"), start=block.start, end=block.end, role="name")
    bare = [block for block in found.values() if block.role == "name" and not name_and_role(block.text)[1]]
    return [replace(block, role=None) if _is_billed(block, bare) else block for block in found.values()]


def _is_billed(block: ScreenText, bare: Sequence[ScreenText]) -> bool:
    """Bare names in quick succession are a cast list, which is shown over whoever happens to be on screen."""
    near = (other for other in bare if abs(other.start - block.start) <= BILLING_SECONDS)
    turns = {other.text for other in near if seconds_together(block, other) < SHOWN_SECONDS}
    return block in bare and len(turns) >= BILLED_NAMES - 1


def faces_by(caption: ScreenText, faces: Sequence[Track]) -> list[Track]:
    """Those that are there for a third of its time, and not below it."""
    span = (caption.start, caption.end)
    least = min(SHOWN_SECONDS, (caption.end - caption.start) / 3)
    there = (track for track in faces if overlap(span, (track.start, track.end)) >= least)
    return [track for track in there if track.faces[0].box[1] < caption.box[3]]


def _may_be_caption(block: ScreenText) -> bool:
    if block.role or block.kind != "incidental" or block.end - block.start < SHOWN_SECONDS or BULLET.match(block.text):
        return False
    name = name_and_role(block.text)[0]
    own = own_words(name)
    if not all(NAME_WORD.fullmatch(word) and not word.islower() for word in own):
        return False
    is_phrase = any(len(word) > 2 and word.lower() in FUNCTION_WORDS | OTHER_SMALL_WORDS for word in own)
    begins_as_label = len(own) > 2 and all(is_word(word.lower()) for word in own[:2]) and len(own[1]) > 2
    return " " in name and 1 <= len(own) <= NAME_WORDS and not is_phrase and not begins_as_label


def _stay_together(name: ScreenText, other: ScreenText) -> bool:
    is_plain = bool(other.text) and other.role is None and other.kind == "incidental"
    return is_plain and seconds_together(name, other) >= (name.end - name.start) / 2


def _usual_case(name: str) -> str:
    """Capitals, whether of the whole name or of the surname alone, are lowered. Initials stay."""

    def lowered(place: int, word: str) -> str:
        if not word.isupper() or (len(word) <= 2 and not name.isupper()) or word.count(".") > 1:
            return word
        is_particle = 0 < place < len(name.split()) - 1 and word.lower() in PARTICLES
        return word.lower() if is_particle else word.title()

    return " ".join(lowered(place, word) for place, word in enumerate(name.split()))
