"""Lists and times, as a request's text has them."""

from collections.abc import Iterable, Sequence

from vidid.intervals import Interval, overlap
from vidid.records import Speech, Utterance


def section(title: str, lines: Iterable[str]) -> str:
    return "\n".join([f"{title}:", *(list(lines) or ["(none)"])])


def timed(start: float, end: float, text: str) -> str:
    return f"{start:.1f}-{end:.1f} {' '.join(text.split())}"


def dialogue_in(span: Interval, dialogue: Sequence[Utterance | Speech]) -> list[str]:
    lines = []
    for said in dialogue:
        if said.text and overlap(span, (said.start, said.end)) > 0:
            voice = f"voice {said.speaker.removeprefix('SPEAKER')}: " if isinstance(said, Utterance) else ""
            lines.append(timed(said.start, said.end, f"{voice}{said.text}"))
    return lines
