"""Names that come from the user, and not from the dialogue."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from vidid.english.grammar import FUNCTION_WORDS, TITLES
from vidid.records import Person, Recognised, Speech, Suggestion


def first_said(name: str, speech: Sequence[Speech]) -> float:
    """When the subtitles first have any part of the name. If they never do, it may be used from the start."""
    parts = [word for word in name.split() if word.lower().rstrip(".") not in FUNCTION_WORDS | TITLES] or [name]
    words = "|".join(re.escape(form) for word in parts for form in (word, word.upper()))
    return next((each.end for each in speech if each.text and re.search(rf"(?<!\w)(?:{words})(?!\w)", each.text)), 0.0)


def joined(suggestions: Iterable[Suggestion], name: str | None) -> list[Suggestion]:
    """Best first, each name once, and not the one that the person has."""
    best = {each.name: each for each in sorted(suggestions, key=lambda each: each.confidence) if each.name != name}
    return sorted(best.values(), key=lambda each: -each.confidence)


def with_cast(people: Sequence[Person], recognised: Sequence[Recognised], speech: Sequence[Speech]) -> list[Person]:
    by_id = {each.id: replace(each) for each in people}
    for each in recognised:
        person = by_id[each.person]
        if each.is_sure:
            person.name, person.name_source, person.named_from = each.name, "cast", first_said(each.name, speech)
        person.suggestions = joined([*person.suggestions, Suggestion(each.name, each.confidence)], person.name)
    return list(by_id.values())
