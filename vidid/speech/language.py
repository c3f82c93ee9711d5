"""The language of a film's speech."""

from collections import defaultdict
from collections.abc import Sequence

from vidid.english.content_words import is_english
from vidid.media.sidecars import language_code
from vidid.records import Utterance
from vidid.settings import Settings


def main_language(utterances: Sequence[Utterance], settings: Settings, is_subtitled: bool) -> str | None:
    """As the user gave it, or else that which is heard for longest.

    English is only the default for subtitles, so it must show in their words.
    """
    if settings.language:
        return settings.language
    seconds: dict[str, float] = defaultdict(float)
    for said in utterances:
        if said.language:
            seconds[said.language] += said.end - said.start
    if seconds:
        return max(seconds, key=seconds.__getitem__)
    if is_english(" ".join(said.text for said in utterances)):
        return "en"
    asked_for = language_code(settings.subs_lang)
    return asked_for if is_subtitled and asked_for != "en" else None
