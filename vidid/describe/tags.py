"""People in a chat model's answers are tags: [PERSON1], [PERSON1's]. The words around them are never parsed."""

import re
from collections.abc import Collection, Iterable

from vidid.records import Blank
from vidid.script.wording import BLANK, people_in

POSSESSIVE = re.compile(r"\[((?:PERSON|UNSEEN)\d+)(['’]s)\]")
TAG = re.compile(r"\[((?:PERSON|UNSEEN)\d+)(?:\|([^\W\d]+))?\]")
STRAY = re.compile(r"\[[^\]]*\]|\b(?:PERSON|UNSEEN|SPEAKER) ?\d+")


def template_of(text: str) -> str:
    return TAG.sub(r"[\1]", POSSESSIVE.sub(r"[\1]\2", " ".join(text.split())))


def pronouns_of(text: str) -> list[str | None]:
    """For each tag, the pronoun that may be said for it, as in [PERSON1|She]. A possessive has none."""
    text = POSSESSIVE.sub(r"[\1]\2", text)
    return [None if text.startswith(("'s", "’s"), tag.end()) else tag[2] for tag in TAG.finditer(text)]


def tag_fault(texts: Iterable[str], cast: Collection[str]) -> str | None:
    for text in texts:
        template = template_of(text)
        if not template:
            return "a text is empty"
        unknown = [f"[{who}]" for who in people_in(template) if who not in cast]
        for stray in unknown + STRAY.findall(BLANK.sub("", template)):
            return f'{stray}, in "{template}", is not a tag of the cast. Use one of those, or plain words.'
    return None


def with_blanks(templates: Iterable[str]) -> tuple[list[str], list[Blank]]:
    """As a draft has them: {0} and {1} in the wordings, and a blank for each person."""
    people: dict[str, int] = {}

    def blank(tag: re.Match[str]) -> str:
        return f"{{{people.setdefault(tag[1], len(people))}}}"

    wordings = [BLANK.sub(blank, template.replace("{", "{{").replace("}", "}}")) for template in templates]
    return wordings, [Blank(None, "person", who) for who in people]
