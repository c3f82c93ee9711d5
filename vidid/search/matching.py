"""What matches a query's words, its meaning, or a picture."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

import numpy as np

from vidid.models.siglip import Siglip
from vidid.people.embeddings import face_distance
from vidid.search.filters import Windows
from vidid.search.hits import Match
from vidid.search.passages import CARRIED_WORDS, TRUST, run_from
from vidid.search.scale import FAINT, Guess
from vidid.search.wording import Wording
from vidid.search.words import place_of, stems_of
from vidid.store.catalogue import FRAMES, Catalogue, Passage, video_of_row
from vidid.store.sketch import Probe
from vidid.vectors import Vectors, unit

SAME_PICTURE = 0.8
"""The cosine above which two pictures look alike."""
SENTENCES = ("said", "described", "chapter")
"""The sources that are also found by their meaning."""
SHORTLISTED_FRAMES, SHORTLISTED_SENTENCES = 8, 0.4
"""For each match that is weighed. A sketch tells less of a keyframe's likeness to a text."""
CLOSENESS = {"phrase": 0.97, "words": 0.88, "stems": 0.78, "captions": 0.7}
"""The share of its trust that a passage has with the very phrase, with all the words, with other forms of them, and
with the help of the next captions. The rest of the way to 1 goes by how much of the passage the query is."""


@dataclass(frozen=True)
class Scope:
    """What may match. The filters apply before anything is shortlisted."""

    catalogue: Catalogue
    windows: Windows
    sources: Collection[str]
    most: int
    """Matches of one kind that are weighed."""
    voices: Collection[tuple[int, str]] = field(default_factory=tuple)
    """If there are any, the videos and speakers whose speech is wanted."""

    def admits(self, video: int, passage: Passage) -> bool:
        is_in_voice = not self.voices or (video, passage.speaker) in self.voices
        return passage.source in self.sources and video in self.windows.videos and is_in_voice

    def inside(self, match: Match) -> list[Match]:
        spans = self.windows.within(match.video, match.start, match.end)
        return [match._replace(start=start, end=end) for start, end in spans]

    def shortlist(self, source: str, vector: Vectors, count: int, videos: Collection[int]) -> list[int]:
        """The ids of the frames or passages that seem nearest to the vector."""
        probe = cache(partial(Probe, vector))
        rows, estimates = np.zeros(0, np.int64), np.zeros(0, np.float32)
        least = -math.inf
        for first, sketch in self.catalogue.sketches(source):
            if (video := video_of_row(first)) not in videos:
                continue
            cosines = probe(sketch.axis).cosines(sketch)
            (near,) = (cosines > least).nonzero()
            if not len(near):
                continue
            near = near[self.windows.reaches(video, sketch.spans[near])]
            rows = np.concatenate([rows, first + near])
            estimates = np.concatenate([estimates, cosines[near]])
            if len(rows) > 1.25 * count:  # not after every video, which would be slow
                best = np.argpartition(-estimates, count)[:count]
                rows, estimates = rows[best], estimates[best]
                least = estimates.min()
        return np.sort(rows[np.argsort(-estimates)[:count]]).tolist()


def in_words(scope: Scope, wording: Wording) -> list[Match]:
    """The passages that have every term, alone or with the captions after them."""
    if not wording.terms:
        return []
    openings = {term.stems[0] for term in wording.terms}
    matches: list[Match] = []
    for row, passage in scope.catalogue.passages_with([term.stems[: CARRIED_WORDS + 1] for term in wording.terms]):
        video = video_of_row(row)
        if not scope.admits(video, passage) or openings.isdisjoint(stems_of(passage.words)):
            continue
        run = [passage]
        if not _has_terms(wording, passage.words):
            run = run_from(passage, scope.catalogue.passages_from(row + 1), max(CARRIED_WORDS, len(wording.words)))
        if scope.windows.within(video, passage.start, run[-1].end) and (match := literal_match(video, run, wording)):
            matches += scope.inside(match)
        if len(matches) >= scope.most:
            break
    return matches


def literal_match(video: int, run: Sequence[Passage], wording: Wording) -> Match | None:
    """Of as few of these passages as have every term, if the first is needed."""
    first, used, words = run[0], [], []
    for passage in run:
        used.append(passage)
        words += passage.words
        if _has_terms(wording, words):
            break
    else:
        return None
    if len(used) > 1 and _has_terms(wording, words[len(first.words) :]):
        return None
    phrase_at = place_of(wording.words, words)
    if phrase_at is not None:
        closeness = CLOSENESS["phrase"]
    elif len(used) > 1:
        closeness = CLOSENESS["captions"]
    else:
        closeness = CLOSENESS["words" if all(place_of(x.words, words) is not None for x in wording.terms) else "stems"]
    closeness += (1 - CLOSENESS["phrase"]) * min(1.0, len(wording.words) / len(words))
    start = first.start
    if first.word_starts:
        stems = stems_of(words)
        place = min(term.place_in(words, stems) or 0 for term in wording.terms) if phrase_at is None else phrase_at
        start = first.word_starts[min(place, len(first.word_starts) - 1)]
    text = " ".join(passage.text for passage in used)
    is_written_out = first.source == "written" and phrase_at is not None and len(wording.terms) > 1
    trust = TRUST["own words"] if is_written_out else first.trust  # a whole phrase is no accident, even in small print
    match = Match(video, start, max(passage.end for passage in used), trust * closeness, first.source, text)
    if first.is_guess:
        return _guessed(match, Guess(f"{first.source} words", {"confidence": match.score}))
    return match


def _has_terms(wording: Wording, words: Sequence[str]) -> bool:
    stems = stems_of(words)
    return all(term.place_in(words, stems) is not None for term in wording.terms)


def _guessed(match: Match, guess: Guess) -> Match:
    return match._replace(score=guess.score, guess=guess)


def in_meaning(scope: Scope, wording: Wording, meaning: Vectors) -> Iterator[Match]:
    for source in (source for source in SENTENCES if source in scope.sources):
        rows = scope.shortlist(source, meaning, round(SHORTLISTED_SENTENCES * scope.most), scope.windows.videos)
        near = [
            (video_of_row(row), passage, float(vector @ meaning))
            for row, passage, vector in scope.catalogue.meanings(rows)
            if scope.admits(video_of_row(row), passage)
        ]
        shares = _shares(wording, [passage for _, passage, _ in near])
        for (video, passage, cosine), share in zip(near, shares, strict=True):
            signs = {
                "cosine": cosine,
                "words shared": share,
                "passage length": math.log(len(passage.words)),
                **wording.signs,
            }
            if source != "said":
                signs["confidence"] = passage.trust
            guess = Guess("said meaning" if source == "said" else "described meaning", signs)
            if (score := guess.score) >= FAINT:
                yield from scope.inside(Match(video, passage.start, passage.end, score, source, passage.text, guess))


def _shares(wording: Wording, passages: Sequence[Passage]) -> list[float]:
    """How much of the query each has in its very words. A term counts for more the fewer of them have it."""
    has = np.zeros((len(passages), len(wording.terms)))
    for row, passage in enumerate(passages):
        stems = stems_of(passage.words)
        has[row] = [term.place_in(passage.words, stems) is not None for term in wording.terms]
    rarity = 1 / np.sqrt(1 + has.sum(axis=0))
    return (has @ rarity / rarity.sum()).tolist()


def in_pictures(
    scope: Scope, wording: Wording, captions: Vectors, siglip: Siglip, videos: Collection[int]
) -> Iterator[Match]:
    """`captions` are the query in a few styles, and `videos` those whose keyframes this SigLIP embedded."""
    rows = scope.shortlist(FRAMES, unit(captions.mean(axis=0)), SHORTLISTED_FRAMES * scope.most, videos)
    if not rows:
        return
    spans, best_names, vectors = scope.catalogue.frames(rows)
    log_odds = siglip.logits(vectors, captions).max(axis=1)
    reason = f'looks like "{wording.text}"'
    usable = np.flatnonzero(np.isfinite(best_names))
    for k in usable[np.argsort(-log_odds[usable])[: scope.most]].tolist():
        own = float(log_odds[k])
        guess = Guess("picture", {"log-odds": own, "lead": own - float(best_names[k]), **wording.signs})
        if (score := guess.score) >= FAINT:
            start, end = spans[k].tolist()
            yield from scope.inside(Match(video_of_row(rows[k]), start, end, score, "seen", reason, guess))


def like_picture(scope: Scope, picture: Vectors, videos: Collection[int]) -> Iterator[Match]:
    rows = scope.shortlist(FRAMES, picture, scope.most, videos)
    if not rows:
        return
    spans, _, vectors = scope.catalogue.frames(rows)
    for row, (start, end), cosine in zip(rows, spans.tolist(), (vectors @ picture).tolist(), strict=True):
        if cosine >= SAME_PICTURE:
            match = Match(video_of_row(row), start, end, min(cosine, 1) ** 3, "seen", "a picture like it")
            yield from scope.inside(match)


def like_face(scope: Scope, embedder: str, face: Vectors, within: float) -> Iterator[Match]:
    """In each video, the nearest person within that distance."""
    nearest: dict[int, tuple[float, str]] = {}
    for video, known in scope.catalogue.faces(embedder):
        distance = max(0.0, float(face_distance(known.vector, face)))
        if distance <= within and video in scope.windows.videos:
            nearest[video] = min(nearest.get(video, (math.inf, "")), (distance, known.entity))
    for video, entity, name in scope.catalogue.names("person"):
        if video in nearest and nearest[video][1] == entity:
            score = 1 - 0.5 * nearest[video][0] / within
            for start, end in scope.catalogue.times(video, "person", entity)[0].tolist():
                yield from scope.inside(Match(video, start, end, score, "face", f"{entity}, {name}"))
