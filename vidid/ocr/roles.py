"""What each block of writing is for, by its words and by its place among the others."""

import re
from collections.abc import Sequence
from statistics import median

from msgspec.structs import replace

from vidid.intervals import overlap
from vidid.ocr.blocks import BULLET, DISPLAY_SIZE, NUMBER
from vidid.ocr.layout import SIZE_TOLERANCE, across, centre, companions, down, is_right_under, size, width
from vidid.ocr.legibility import Lexicon
from vidid.records import ScreenText, TextRole

SHOWN_SECONDS, SHOWN_WIDTH, SHOWN_SIZE = 0.8, 0.1, 0.09
"""What is meant to be read stays this long, and unless it is on a slide, is this wide or this high."""
PAGE_LINES, PAGE_SIZE = 12, 0.048
"""A page, or a program's window, shows this many lines at once that are no higher than this."""
PAGE_TITLE_SIZE = 1.6
"""Writing that is this many times as large as a page's lines is read."""
SMALL_SIZE, SIGN_WIDTH = 0.038, 1 / 3
"""Lower lines are small print. If they are narrow too, and on no slide, they are a sign in the background."""
CHART_NUMBERS = 4
HEADING_ZONE, FOOTER_ZONE = 0.25, 0.88
"""A slide's title begins above the first, and its footer below the second."""
ADDRESS = re.compile(
    r"(?i)https?://|\bwww\.\w|\w@\w+\.\w|\b[\w-]{2,}\.(?:com|org|net|gov|edu|info|io|eu|de|fr|es|nl|uk|ca|au)\b"
    r"|(?<![\d.,])(?:\+\d|\(?0|1-|\(?\d{3}[)-])[\d ()-]{6,}\d(?![.,]\d)"
)
LEGAL = re.compile(
    r"(?i)©|\(c\) ?\d{4}|\bcopyright \d{4}|all rights reserved|\bcc[ -]by\b|licen[sc]ed under|conditions apply"
    r"|necessarily (?:reflect|represent)|no (?:liability|responsibility)|trademarks? of|^disclaimer\b"
    r"|^(?:photo|image|picture|footage|source)s?(?: credits?| by| courtesy|:)|\bcourtesy of\b"
)
CODE = re.compile(
    r"(?m)[{};]$|\w\([^ ]*[,.=\"'(][^ ]*.*\)|\w\(\)|[=!]=|=>|->|\w_\w|</\w|^\$ |^#include\b"
    r"|^(?:def|class|import|return|const|let|var|function|elif|SELECT|FROM|WHERE)\b[^.?!]*[^a-z ]"
)
MATHEMATICS = re.compile(r"[=≈≠≤≥∑∫√∂∆∇^]|\d ?[+×÷] ?\d")
PAGE_NUMBER = re.compile(r"(?i)(?:page|slide)? ?\d{1,3}(?: ?(?:/|of|\|) ?\d{1,3})?")
READ_ROLES = {"card", "heading", "body", "label", "name", "address"}
"""Writing with one of these has the kind "title"."""


def with_roles(blocks: Sequence[ScreenText], lexicon: Lexicon) -> list[ScreenText]:
    """Blocks that are not legible and do not matter are kept for search, and those with no text are dropped."""
    plain = [block for block in blocks if block.kind == "incidental" and block.role != "ticker"]
    near = [[plain[other] for other in others] for others in companions(plain)]
    roles = {
        id(block): block.role or _by_content(block, others, lexicon) for block, others in zip(plain, near, strict=True)
    }
    for block, others in zip(plain, near, strict=True):
        roles[id(block)] = roles[id(block)] or _by_neighbours(block, [(other, roles[id(other)]) for other in others])
    headings = {id(block) for block, others in zip(plain, near, strict=True) if _is_heading(block, others)}
    for block, others in zip(plain, near, strict=True):
        is_on_slide = any(id(other) in headings for other in others)
        if roles[id(block)] is None and _is_meant_to_be_read(block, is_on_slide):
            roles[id(block)] = "heading" if id(block) in headings else _by_place(block, others, is_on_slide)
        if roles[id(block)] in READ_ROLES and not lexicon.is_legible(block):
            roles[id(block)] = "unread" if roles[id(block)] in ("heading", "name") else None
    return [done for block in blocks if (done := _with_role(block, roles.get(id(block), block.role), lexicon))]


def _with_role(block: ScreenText, role: TextRole | None, lexicon: Lexicon) -> ScreenText | None:
    if role == "unread" and lexicon.is_foreign(block):
        return replace(block, text="", confidence=0.0, role=role)
    if not block.text:
        return None
    return replace(block, role=role, kind="title" if role in READ_ROLES else block.kind)


def _by_content(block: ScreenText, others: Sequence[ScreenText], lexicon: Lexicon) -> TextRole | None:
    if block.end - block.start < SHOWN_SECONDS:
        return None
    if _is_on_page(block, others):
        return "page" if block.text else None
    if MATHEMATICS.search(block.text) and not CODE.search(block.text) and _is_mostly_signs(block.text):
        return "formula"
    if lexicon.is_foreign(block):
        return "unread"
    if LEGAL.search(block.text):
        return "legal"
    if ADDRESS.search(block.text):
        return "address"
    code = [other for other in (block, *others) if CODE.search(other.text) and not ADDRESS.search(other.text)]
    if block in code and sum(len(CODE.findall(other.text)) for other in code) > 1 and not BULLET.match(block.text):
        return "code"
    return "chart" if _is_in_chart(block, others) else None


def _by_neighbours(block: ScreenText, others: Sequence[tuple[ScreenText, TextRole | None]]) -> TextRole | None:
    """A line that shows no sign of being a page's, code or legal text is so all the same, amid such lines."""
    page = [other for other, role in others if role == "page"]
    if block.text and len(page) >= PAGE_LINES / 2 and size(block) < PAGE_TITLE_SIZE * median(map(size, page)):
        return "page"
    for other, role in others:
        is_touching = overlap(across(other), across(block)) > 0 and overlap(down(other), down(block)) > -size(block) / 2
        if role == "code" and is_touching:
            return role
        if role == "legal" and is_right_under(other, block):
            return role
    return None


def _is_mostly_signs(text: str) -> bool:
    return sum(map(len, re.findall(r"[^\W\d_]{4,}", text))) < len(text.replace(" ", "")) / 2


def _is_on_page(block: ScreenText, others: Sequence[ScreenText]) -> bool:
    middle = centre((block.start, block.end))
    small = [other for other in (block, *others) if size(other) <= PAGE_SIZE and other.start <= middle <= other.end]
    lines = sum(other.text.count("\n") + 1 for other in small if not NUMBER.fullmatch(other.text))
    is_list = sum(bool(BULLET.match(other.text)) for other in small) >= len(small) / 3
    return lines >= PAGE_LINES and not is_list and size(block) < PAGE_TITLE_SIZE * median(map(size, small))


def _is_in_chart(block: ScreenText, others: Sequence[ScreenText]) -> bool:
    """Several bare numbers of one size are an axis or a table, and short labels among them belong to it."""
    numbers = [other for other in (block, *others) if NUMBER.fullmatch(other.text) and size(other) < DISPLAY_SIZE]
    if len(numbers) < CHART_NUMBERS or _is_heading(block, others) or BULLET.match(block.text):
        return False
    return len(block.text.split()) <= 3 and size(block) <= SIZE_TOLERANCE * median(map(size, numbers))


def _is_heading(block: ScreenText, others: Sequence[ScreenText]) -> bool:
    """The topmost of the large writing, near the top, and either over other writing or alone at the very top."""
    if block.box[1] > HEADING_ZONE or not block.text or BULLET.match(block.text) or size(block) < PAGE_SIZE:
        return False
    rivals = [other for other in others if other.text and size(other) * SIZE_TOLERANCE >= size(block)]
    if any(centre(down(other)) < block.box[1] for other in rivals):
        return False
    under = [other for other in others if block.box[3] < centre(down(other)) < FOOTER_ZONE]
    return block.box[1] < HEADING_ZONE / 2 or bool(under and size(block) > median(map(size, under)))


def _is_meant_to_be_read(block: ScreenText, is_on_slide: bool) -> bool:
    has_words = bool(re.search(r"[^\W\d_]{2}|^(?:1\d|20)\d\d$", block.text)) and not PAGE_NUMBER.fullmatch(block.text)
    is_figure = size(block) >= SHOWN_SIZE and bool(re.search(r"\d.*[\d%]", block.text))
    is_large = is_on_slide or width(block) >= SHOWN_WIDTH or size(block) >= SHOWN_SIZE
    return (has_words or is_figure) and is_large and block.end - block.start >= SHOWN_SECONDS


def _by_place(block: ScreenText, others: Sequence[ScreenText], is_on_slide: bool) -> TextRole | None:
    larger = [other for other in others if other.text and size(other) > SIZE_TOLERANCE * size(block)]
    is_small = size(block) < SMALL_SIZE
    if larger and (block.box[1] > FOOTER_ZONE or is_small):
        return None
    if is_small and width(block) < SIGN_WIDTH and not is_on_slide:
        return None
    if is_on_slide or larger or BULLET.match(block.text):
        return "body"
    return "card" if size(block) >= DISPLAY_SIZE and block.box[1] < 0.7 else "label"
