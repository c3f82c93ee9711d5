"""Public corpora as documents of lines whose names are blanks."""

import csv
import difflib
import io
import json
import re
import tarfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sentencex import segment

from vidid.errors import InputError
from vidid.fillin.blanks import FEMALE, MALE, UNKNOWN, Line
from vidid.records import Span

TITLE = r"(?:(?:Dr|Mr|Mrs|Ms|Miss|Doctor|Detective|Captain|Professor|Agent|Officer|Colonel|Sergeant)\.? )?"
NAME_RUN = re.compile(TITLE + r"([A-Z][a-z]+(?: [A-Z][a-z]+)*)\b")
GENDERED = dict.fromkeys(("he", "his", "himself"), MALE) | dict.fromkeys(("she", "her", "herself"), FEMALE)
NOT_NAMES = frozenset("Dr Mr Mrs Ms Central Perk Chinese Star Wars Trek Asian Christmas Sr Jr Prof Jenga".split())
MIN_NAME_COUNT = 3
TEST_SHOW = "castle"
PLOT_STEP = 4
"""Every fourth plot is read, which gives about as many blanks as TVR has."""
DESCRIPTION = "description"
"""The corpus that is made of scripts and described films."""


@dataclass(frozen=True)
class Document:
    corpus: str
    split: str
    """train, valid or test"""
    lines: list[Line]
    people: list[list[str]]
    """Who each blank of each line is."""


def masked(text: str, names: Iterable[tuple[Span, str]]) -> tuple[Line, list[str]]:
    spans, people = list(zip(*names, strict=True)) or ((), ())
    return Line(text, tuple(spans), (UNKNOWN,) * len(spans)), list(people)


def timed(labelled: tuple[Line, list[str]], start: float | None, end: float | None) -> tuple[Line, list[str]]:
    line, people = labelled
    return replace(line, start=start, end=end), people


def mask_names(text: str, person_of: Callable[[Sequence[str]], str | None]) -> tuple[Line, list[str]]:
    """Blank each run of capitalised words that names someone, less an ordinary word that opens the sentence."""
    names = []
    for run in NAME_RUN.finditer(text):
        words, start = run[1].split(), run.start()
        if start == 0 and run.start(1) == 0 and words[1:] and not person_of(words[:1]):
            start = len(words.pop(0)) + 1
        if person := person_of(words):
            names.append(((start, run.end()), person))
    return masked(text, names)


def load(folder: Path) -> list[Document]:
    return [*_tvr(_files(folder, "tvr")), *_plots(_files(folder, "film_plots"))]


def genders(documents: Iterable[Document]) -> dict[tuple[str, str], int]:
    """By corpus and person, from the pronouns of the lines in which they are the only one named."""
    votes: dict[tuple[str, str], Counter[int]] = defaultdict(Counter)
    for each in documents:
        for line, people in zip(each.lines, each.people, strict=True):
            pronoun = next((w for w in re.findall(r"\w+", line.pieces[-1]) if w in GENDERED), None)
            if len(set(people)) == 1 and pronoun:
                votes[each.corpus, people[0]][GENDERED[pronoun]] += 1
    tallies = {person: (*count.most_common(1)[0], count.total()) for person, count in votes.items()}
    return {person: gender for person, (gender, most, total) in tallies.items() if most >= 0.75 * total}


def _files(folder: Path, corpus: str) -> dict[str, str]:
    path = folder / f"{corpus}.tar.xz"
    try:
        with tarfile.open(path) as archive:
            files = ((member.name, archive.extractfile(member)) for member in archive)
            return {Path(name).name: file.read().decode() for name, file in files if file}
    except (OSError, tarfile.TarError) as error:
        raise InputError(f"{path}: cannot be read ({error}). docs/fillin.md lists the corpora.") from error


def document(corpus: str, split: str, lines: Iterable[tuple[Line, list[str]]]) -> Document:
    pairs = list(lines)
    return Document(corpus, split, [line for line, _ in pairs], [people for _, people in pairs])


def _tvr(files: dict[str, str]) -> Iterator[Document]:
    """A document is one clip's five lines. TVR has no cast lists, so a name is a word seldom seen in lower case."""
    shows: dict[str, dict[str, list[tuple[list[float], str]]]] = defaultdict(lambda: defaultdict(list))
    for row in map(json.loads, files["tvr_val_release.jsonl"].splitlines()):
        show = re.sub(r"^s\d.*", "bbt", row["vid_name"].partition("_")[0])
        shows[show][row["vid_name"]].append((row["ts"], " ".join(row["desc"].split())))
    words = {
        show: Counter(word for clip in clips.values() for _, text in clip for word in re.findall("[A-Za-z]+", text))
        for show, clips in shows.items()
    }
    everywhere = sum(words.values(), Counter())
    for show, clips in sorted(shows.items()):
        cast = _cast(words[show], everywhere)

        def person_of(run: Sequence[str], cast: dict[str, str] = cast, show: str = show) -> str | None:
            known = [cast[word] for word in run if word in cast]
            return f"{show}:{max(known, key=words[show].__getitem__)}" if known else None

        for number, (_, clip) in enumerate(sorted(clips.items())):
            split = "test" if show == TEST_SHOW else "train" if number % 5 else "valid"
            yield document("tvr", split, (timed(mask_names(text, person_of), *times) for times, text in sorted(clip)))


def _cast(words: Counter[str], everywhere: Counter[str]) -> dict[str, str]:
    """Each spelling of a name, and the leading character whose name it misspells, if any."""
    names = [w for w, n in words.most_common() if w.istitle() and w[1:] and everywhere[w.lower()] < n]
    names = [name for name in names if name not in NOT_NAMES]
    leads = names[:7]
    spellings = {name: difflib.get_close_matches(name, leads, 1, 0.8) for name in names}
    return {name: (like or [name])[0] for name, like in spellings.items() if like or words[name] >= MIN_NAME_COUNT}


def _plots(files: dict[str, str]) -> Iterator[Document]:
    casts = defaultdict(list)
    for row in csv.DictReader(io.StringIO(files["character_labels.csv"])):
        casts[row["document_id"]].append(row["character_name"])
    for row in list(csv.DictReader(io.StringIO(files["summaries.csv"])))[::PLOT_STEP]:
        cast = {word: name for name in casts[row["document_id"]] for word in name.split()}

        def person_of(run: Sequence[str], cast: dict[str, str] = cast) -> str | None:
            return next((cast[word] for word in run if word in cast), None)

        sentences = filter(None, map(str.strip, segment("en", row["summary"])))
        yield document("plots", row["set"], (mask_names(sentence, person_of) for sentence in sentences))
