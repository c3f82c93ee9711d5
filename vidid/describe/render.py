"""From drafts to the script. No model is used, so a new name or pace costs nothing."""

from collections.abc import Sequence

from vidid.deliver.wording import Calling, Wording, people_in
from vidid.describe.fitting import BREATH_SECONDS, LEAD_SECONDS, place, place_with_pause, seconds_for
from vidid.english.grammar import count_words
from vidid.intervals import Interval
from vidid.records import Description, Draft, Omitted
from vidid.settings import Settings

REPEAT_SECONDS = 20.0
"""The same thing is not said again this soon."""
POSTURES = {"stand", "sit", "lie", "walk"}
PRONOUN_SECONDS = 10.0
"""After longer than this, a listener has forgotten who "she" would be."""
PRONOUNS = {"man": "He", "boy": "He", "woman": "She", "girl": "She"}


def render(
    drafts: Sequence[Draft], people: dict[str, Calling], gaps: Sequence[Interval], duration: float, settings: Settings
) -> tuple[list[Description], list[Omitted]]:
    """Lines are timed as `--ids names` words them, its being the longest, so that the mode changes no time."""
    people = {b.person: Calling(f"the {b.seen}") for draft in drafts for b in draft.blanks if b.person} | people
    longest, wording = Wording("names", people), Wording(settings.ids, people)
    script: list[Description] = []
    omitted: list[Omitted] = []
    said: Draft | None = None
    for index, draft in enumerate(drafts):
        if said and _repeats(draft, said, settings.extended):
            continue
        templates, span = _templates(draft), (draft.start, draft.end)
        known_at = max(0.0, draft.start - LEAD_SECONDS)  # a name is used only if given before the line can start
        lengths = [seconds_for(count_words(longest.preview(each, known_at)), settings.wpm) for each in templates]
        next_start = drafts[index + 1].start if index + 1 < len(drafts) else duration
        if settings.extended:  # the whole line, within its own stretch, however long the film must wait
            placed = place_with_pause(span, lengths[0], gaps, script[-1].end if script else 0.0, draft.end)
        elif found := place(span, lengths, gaps, script[-1].end + BREATH_SECONDS if script else 0.0, next_start):
            placed = found
        else:
            omitted.append(Omitted(draft.time, wording.preview(templates[0], known_at)))
            continue
        template = spoken = templates[placed.wording]
        longest.say(template, known_at)
        if settings.ids == "names" and said and (pronoun := _pronoun(draft, said, people)):
            spoken = pronoun + template[template.index("]") + 1 :]
        said = draft
        script.append(
            Description(
                id=len(script) + 1,
                start=placed.start,
                end=placed.end,
                text=wording.say(spoken, known_at),
                template=template,
                people=people_in(template),
                confidence=draft.confidence,
                origin="model",
                pause=placed.pause,
            )
        )
    return script, omitted


def _templates(draft: Draft) -> list[str]:
    return [wording.format(*(f"[{blank.person}]" for blank in draft.blanks)) for wording in draft.wordings]


def _pronoun(draft: Draft, said: Draft, people: dict[str, Calling]) -> str | None:
    """Only for the one person of the line before, in the same shot, whom the label already calls a man or woman."""
    if len(draft.blanks) != 1 or [blank.person for blank in said.blanks] != [draft.blanks[0].person]:
        return None
    if not draft.wordings[0].startswith("{0} ") or draft.shot != said.shot or draft.start - said.end > PRONOUN_SECONDS:
        return None
    label = people[draft.blanks[0].person or ""].label
    return next((PRONOUNS[word] for word in label.split() if word in PRONOUNS), None)


def _repeats(draft: Draft, said: Draft, extended: bool) -> bool:
    if extended and draft.shot != said.shot:
        return False
    return _gist(draft) == _gist(said) and draft.time - said.time < REPEAT_SECONDS


def _gist(draft: Draft) -> list[str]:
    """Who, and the verb. Standing in a room is no news after standing by a wall, but holding a new thing is."""
    words = _templates(draft)[-1].rstrip(".").split()
    posture = next((k for k, word in enumerate(words) if word.removesuffix("s") in POSTURES), len(words))
    return words[: posture + 1]
