"""Captions fit to publish: two lines of at most 42 characters, broken at phrases, and a new cue for a new speaker."""

import re
from collections.abc import Iterable, Sequence
from statistics import fmean

from vidid.english.grammar import FUNCTION_WORDS
from vidid.records import Cue, Turn, Utterance, Word
from vidid.speech.speakers import speaker_during

LINE, LONGEST_SECONDS, SHORTEST_SECONDS, PAUSE_SECONDS = 42, 7.0, 1.0, 0.8
CHARACTERS_A_SECOND = 20
"""As fast as adults read captions, by Netflix's guide."""
UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
SENTENCE_END, CLAUSE_END = re.compile(r"[.?!…。？！][\"'”]?$"), re.compile(r"[,;:、，—]$")
OPENERS = FUNCTION_WORDS | {"but", "that", "because", "when", "which", "who", "if", "so", "i"}
TURN_WORDS = 4
"""A sentence is parted between two speakers only if each has this many of its words."""


def joined(words: Iterable[Word]) -> str:
    text = ""
    for word in words:
        text += " " * bool(text and not (UNSPACED.match(text[-1]) and UNSPACED.match(word.text))) + word.text
    return text


def phrases(words: Sequence[Word]) -> list[list[Word]]:
    """Sentences, and what a pause sets apart."""
    found: list[list[Word]] = []
    for before, word in zip([None, *words], words, strict=False):
        if before is None or word.start - before.end > PAUSE_SECONDS or _ends_sentence(before.text):
            found.append([])
        found[-1].append(word)
    return found


def transcribed(words: Sequence[Word], turns: Sequence[Turn]) -> list[Utterance]:
    """One for each caption."""
    runs = [run for phrase in phrases(words) for run in _by_speaker(phrase, turns)]
    cues: list[tuple[str, list[Word]]] = []
    for speaker, own in ((speaker, part) for speaker, run in runs for part in _fitted(run)):
        is_near = cues and cues[-1][0] == speaker and own[0].start - cues[-1][1][-1].end < PAUSE_SECONDS / 2
        if is_near and max(len(joined(own)), len(joined(cues[-1][1]))) <= LINE and _fits([*cues[-1][1], *own]):
            cues[-1][1].extend(own)
        else:
            cues.append((speaker, list(own)))
    return [
        Utterance(
            own[0].start, own[-1].end, joined(own), who, None, "model", round(fmean(x.confidence for x in own), 3), own
        )
        for who, own in cues
    ]


def spread(text: str, start: float, end: float) -> list[Word]:
    """For words whose own times are not known."""
    pace = (end - start) / max(1, len(text))
    return [
        Word(round(start + x.start() * pace, 3), round(start + x.end() * pace, 3), x[0])
        for x in re.finditer(r"\S+", text)
    ]


def as_cues(utterances: Sequence[Utterance], names: dict[str, str]) -> list[Cue]:
    """Each stays up long enough to be read, if the next allows. One that the user has made too long becomes several."""
    cues = []
    for said in utterances:
        speaker = names.get(said.speaker, said.speaker)
        for words in _fitted(said.words or spread(said.text, said.start, said.end)):
            cues.append(Cue(words[0].start, words[-1].end, _two_lines(words), speaker))
    for cue, following in zip(cues, [*cues[1:], None], strict=False):
        reading_seconds = max(SHORTEST_SECONDS, len(cue.text) / CHARACTERS_A_SECOND)
        cue.end = max(cue.end, round(cue.start + reading_seconds, 3))
        if following:
            cue.end = min(cue.end, max(following.start, cue.start + 0.001))
    return cues


def wrapped(text: str) -> str:
    """On one line if it fits, and otherwise on two."""
    return _two_lines(spread(text, 0, 1))


def within_limits(cue: Cue) -> list[Cue]:
    """A cue whose lines are too long becomes several, which share its time."""
    if all(len(line) <= LINE for line in cue.text.splitlines()):
        return [cue]
    parts = _fitted(spread(cue.text, cue.start, cue.end))
    ends = [*(part[0].start for part in parts[1:]), cue.end]
    return [Cue(part[0].start, end, _two_lines(part), cue.speaker) for part, end in zip(parts, ends, strict=True)]


def _two_lines(words: Sequence[Word]) -> str:
    cut = _line_break(words)
    return "\n".join(filter(None, (joined(words[:cut]), joined(words[cut:]))))


def _ends_sentence(word: str) -> bool:
    return bool(SENTENCE_END.search(word)) and not re.fullmatch(r"(?:Mrs?|Ms|Dr|St|[A-Z])\.", word)


def _by_speaker(phrase: Sequence[Word], turns: Sequence[Turn]) -> list[tuple[str, Sequence[Word]]]:
    own = [speaker_during((each.start, each.end), turns) for each in phrase]
    for k in range(TURN_WORDS, len(phrase) - TURN_WORDS + 1):
        if own[k - 1] != own[k] and len({*own[k - TURN_WORDS : k]}) == len({*own[k : k + TURN_WORDS]}) == 1:
            return [*_by_speaker(phrase[:k], turns), *_by_speaker(phrase[k:], turns)]
    return [(speaker_during((phrase[0].start, phrase[-1].end), turns) or "SPEAKER1", phrase)]


def _fits(words: Sequence[Word]) -> bool:
    cut = _line_break(words)
    return (
        max(len(joined(words[:cut])), len(joined(words[cut:]))) <= LINE
        and words[-1].end - words[0].start <= LONGEST_SECONDS
    )


def _fitted(words: Sequence[Word]) -> list[Sequence[Word]]:
    if len(words) == 1 or _fits(words):
        return [words]
    cut = min(range(1, len(words)), key=lambda k: _cost(words, k))
    return [*_fitted(words[:cut]), *_fitted(words[cut:])]


def _line_break(words: Sequence[Word]) -> int:
    if len(joined(words)) <= LINE or len(words) < 2:
        return len(words)
    return min(
        range(1, len(words)), key=lambda k: (max(len(joined(words[:k])), len(joined(words[k:])), LINE), _cost(words, k))
    )


def _cost(words: Sequence[Word], k: int) -> float:
    """Least at punctuation, then before a phrase's first word, and near the middle."""
    before, after = words[k - 1].text, words[k].text.lower()
    grammar = 0 if SENTENCE_END.search(before) else 0.2 if CLAUSE_END.search(before) else 0.6 if after in OPENERS else 1
    return grammar + (before.lower() in OPENERS) + 1.5 * abs(len(joined(words[:k])) / len(joined(words)) - 0.5)
