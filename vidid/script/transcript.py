"""WCAG's descriptive transcript: dialogue, writing and description in order."""

from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import Template

from vidid.clock import clock
from vidid.english.grammar import capitalised
from vidid.ocr.blocks import without_bullet
from vidid.ocr.letters import letters
from vidid.records import Description, Omitted, Person, ScreenText, Speaker, Utterance

PARAGRAPH_SECONDS = 3.0
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Descriptive transcript of {{ title }}</title>
<style>body { font: 1.1rem/1.6 system-ui, sans-serif; max-width: 44rem; margin: auto; padding: 1rem }</style>
<main>
<h1>Descriptive transcript of {{ title }}</h1>
{% for each in entries %}<p><time datetime="PT{{ each.time }}S">{{ clock(each.time)[:8] }}</time> \
<b>{{ each.who }}:</b> <span dir="auto"\
{% if each.who == "Description" and language != "en" %} lang="{{ language }}"{% endif %}>{{ each.text }}</span></p>
{% endfor %}</main>
</html>"""


@dataclass
class Entry:
    time: float
    who: str
    text: str
    end: float = 0.0


def entries(
    utterances: Sequence[Utterance],
    speakers: Sequence[Speaker],
    people: Sequence[Person],
    lines: Sequence[Description],
    omitted: Sequence[Omitted],
    texts: Sequence[ScreenText],
) -> list[Entry]:
    """A reader has time for the lines that found no room."""
    labels = {each.id: each.label for each in people}
    called = {
        x.id: x.name or capitalised(labels.get(x.person or "", x.id.replace("SPEAKER", "Speaker "))) for x in speakers
    }
    described = [Entry(x.start, "Description", x.text) for x in lines] + [
        Entry(x.time, "Description", x.text) for x in omitted
    ]
    told = letters("".join(entry.text for entry in described))
    unread = (x for x in texts if x.kind == "title" and not x.said and letters(without_bullet(x.text)) not in told)
    found = [*described, *(Entry(x.start, "On screen", " ".join(without_bullet(x.text).split())) for x in unread)]
    found += (Entry(x.start, called.get(x.speaker, "Speaker"), x.text, x.end) for x in utterances)
    joined: list[Entry] = []
    for each in sorted(found, key=lambda each: each.time):
        if joined and each.end and joined[-1].who == each.who and each.time - joined[-1].end < PARAGRAPH_SECONDS:
            joined[-1].text, joined[-1].end = f"{joined[-1].text} {each.text}", each.end
        else:
            joined.append(each)
    return joined


def document(name: str, title: str, found: Sequence[Entry], language: str = "en") -> str:
    """`language` is that of the description."""
    if name == "txt":
        return "".join(f"{clock(each.time)[:8]}  {each.who}: {each.text}\n" for each in found)
    return Template(PAGE, autoescape=True).render(title=title, entries=found, clock=clock, language=language) + "\n"
