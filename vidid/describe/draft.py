"""Writing a line with blanks for each planned moment."""

import dataclasses
import math
import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import accumulate

from msgspec.structs import replace
from PIL import Image

from vidid.describe import phrasing
from vidid.describe.captioners import Candidate, Context, Frame, Present
from vidid.describe.captioners.onnx import OnnxCaptioner
from vidid.describe.grounding import Grounding, confidence
from vidid.describe.plan import Moment
from vidid.english.film_words import PLACES
from vidid.english.grammar import ARTICLES, FUNCTION_WORDS, article_for, capitalised, participle
from vidid.intervals import overlap
from vidid.people.labels import noun_of
from vidid.records import Blank, Draft, Keyframe, Speech

WORDS = 12
MIN_CONFIDENCE, GOOD_CONFIDENCE = 0.5, 0.6
"""Below the first, silence. Below the second, the captioner's next candidate is tried too."""
SURE_ADJECTIVE = 0.45
MAX_RANK, MAX_SUBJECT_RANK = 10, 5
"""A noun that more of the vocabulary's words beat than this is taken to be made up."""
NEAR_SECONDS, NEAR_KEYFRAMES = 10.0, 4
PLAIN_CREATURE, PLAIN_HERD_RANK = 0.8, 0.5
VAGUE_BEASTS = frozenset({"creature", "monster", "beast", "animal"})
EMPTY_NOUNS = frozenset(
    "environment setting terrain dark landscape area scenery object something thing distance surface human".split()
)
BACKDROP_NOUNS, BACKDROP_EASE = frozenset({"ground", "sky", "air", "path", "floor", "grass", "water"}), 4
"""Whatever stands before these outranks them, so their rank is divided by this."""
PLACE_NOUNS = frozenset(place.split()[-1] for place in PLACES)
ANYONE = ("person", "man", "woman", "soldier", "hooded figure", "person far away")
SHAPED = re.compile(r"\b(\w+)-shaped object\b")
"""The model's way of naming a thing. It stands if SigLIP sees the thing."""
AT_REST = frozenset({"stand", "sit", "lie"})
IDLE_VERBS = frozenset({"look", "stare", "gaze", "stand", "be"})
UNTOLD = ("The view changes.", "The view changes again.")
"""For a shot that must have a line, and of which nothing can be believed. Their confidence is 0."""


@dataclasses.dataclass
class Drafter:
    captioner: OnnxCaptioner
    grounding: Grounding
    every: Sequence[Moment]
    flipbook: Sequence[Keyframe]
    labels: dict[str | None, str]
    speech: Sequence[Speech]
    load: Callable[[str], Image.Image]
    main_cast: Collection[str | None]

    def frames(self, moment: Moment) -> list[Frame]:
        """The keyframe, and the frames of its stretch that are furthest from it and from each other."""
        shown = [moment.stretch.keyframe]
        others = [each for each in self.flipbook if moment.stretch.start <= each.time < moment.stretch.end]
        while len(shown) < self.captioner.frames and others:
            apart = {k: min(abs(each.time - x.time) for x in shown) for k, each in enumerate(others)}
            best = min(apart, key=lambda k: abs(apart[k] - 1.5))
            if apart[best] < 0.2:
                break
            shown.append(others.pop(best))
        frames = [Frame(each.time, partial(self.load, each.thumbnail), each is shown[0]) for each in shown]
        return sorted(frames, key=lambda each: each.time)

    def is_asked(self, moment: Moment) -> bool:
        """Shown only a landscape, a small describer puts people in it."""
        is_empty = not moment.figures and all(each.startswith("place:") for each in moment.seen.names)
        is_landscape = is_empty and moment.seen.place and self._anyone(moment.stretch.row) > MAX_SUBJECT_RANK
        return not is_landscape

    def _without_false_herd(self, moment: Moment) -> Moment:
        """A film's one dragon tips any flock of birds toward dragons. So several must be plain to see unaided."""
        row, name = moment.stretch.row, _name(moment.creature or "")
        if not (name and self.grounding.herd(name, row) and self.grounding.rank(row, name) > PLAIN_HERD_RANK):
            return moment
        names = {each: chance for each, chance in moment.seen.names.items() if each != moment.creature}
        return dataclasses.replace(moment, seen=replace(moment.seen, names=names))

    def _plain(self, draft: Draft) -> str:
        return capitalised(draft.wordings[0].format(*(self.labels.get(x.person, f"a {x.seen}") for x in draft.blanks)))

    def _anyone(self, row: int) -> float:
        return min(self.grounding.rank(row, each) for each in ANYONE)

    def draft(self, moment: Moment, earlier: Sequence[Draft]) -> Draft | None:
        """It depends on the earlier drafts and on nothing else that came before, so a run can resume."""
        stretch, frames, moment = moment.stretch, self.frames(moment), self._without_false_herd(moment)
        base = Draft(stretch.keyframe.time, *moment.span, stretch.shot, [], [], 0.0, place=moment.seen.place)
        labels = [self.labels.get(each.person, "the person") for each in moment.figures]
        people = [
            Present(noun_of(label), label, {x.time: box for x in frames if (box := track.box_at(x.time))})
            for label, track in zip(labels, moment.figures, strict=True)
        ]
        if not (people or moment.creature) and self._anyone(stretch.row) <= MAX_SUBJECT_RANK:
            people = [Present("person", "the person")]  # whom the detectors missed
        near = (stretch.start - NEAR_SECONDS, stretch.end + NEAR_SECONDS)
        creature = _name(moment.creature) if moment.creature else None
        context = Context(
            creature,
            [_name(each) for each in moment.seen.names if each.startswith("thing:")],
            [" ".join(x.text.split()) for x in self.speech if x.text and overlap(near, (x.start, x.end)) > 0],
            partial(self.grounding.verb_fit, stretch.row, bool(creature and not people)),
            self.grounding.herd(creature, stretch.row) if creature else None,
            _name(facing) if (facing := self._creature_nearby(moment, 1)) else None,
        )
        drafts: list[Draft] = []
        for candidate in self.captioner.describe(frames, people, WORDS, context) if self.is_asked(moment) else ():
            drafts += filter(None, [self._line(base, moment, candidate, people, context, earlier)])
            if drafts and drafts[-1].confidence >= GOOD_CONFIDENCE:
                break
        drafts.sort(key=lambda each: -each.confidence)
        if drafts and drafts[0].confidence >= MIN_CONFIDENCE:
            return replace(drafts[0], others=list(map(self._plain, drafts[1:])))
        return self._presence(base, moment, people, earlier)

    def _line(
        self,
        base: Draft,
        moment: Moment,
        candidate: Candidate,
        people: Sequence[Present],
        context: Context,
        earlier: Sequence[Draft],
    ) -> Draft | None:
        row, thing, is_alone = moment.stretch.row, None, len(moment.figures) < 2
        text = candidate.text.replace("a group of people", "a person") if is_alone else candidate.text
        words = phrasing.words_of(SHAPED.sub(r"\1", text))
        people, creature = (
            people[: len(moment.figures)],
            self._creature_nearby(moment, 1) or self._creature_nearby(moment),
        )
        words = [x for k, x in enumerate(words) if x not in EMPTY_NOUNS or words[k - 1] not in PLACE_NOUNS]
        words = phrasing.without_adjectives(words, lambda word: candidate.chances.get(word, 1) < SURE_ADJECTIVE)
        kept: list[list[str]] = []
        ranks: list[float] = [0.0]
        for part in phrasing.parts(words):
            before = [word for each in kept for word in each]
            heads = [k - len(before) for k in phrasing.nouns([*before, *part]) if k >= len(before)]
            own = [self._rank(part[k], moment, not before and k == heads[0]) for k in heads]
            if max(own, default=0) > MAX_RANK:
                break
            beasts = [k for k in reversed(heads) if phrasing.is_creature(part[k])]
            if len(beasts) + bool(thing) > 1 if creature else any(part[k] in VAGUE_BEASTS for k in beasts):
                break
            for k in beasts:
                if creature and (moment.creature or part[k] in VAGUE_BEASTS or part[k] == _name(creature)):
                    thing = self._creature(creature, row)
                    start = max((j for j in range(k) if part[j] in {*ARTICLES, "another"}), default=k if before else 0)
                    part[start : k + 1] = thing.split()
            kept.append(part)
            ranks += own
        whole = [word for each in kept for word in each]
        place = phrasing.verb_at(whole)
        if place is None or (whole[place - 1] == "group") or _was_heard(whole, context.dialogue):
            return None
        verb, objects = phrasing.stem(whole[place]), [whole[k] for k in phrasing.nouns(whole) if k > place]
        is_news = moment.required or any(
            all(b.person != who for x in earlier for b in x.blanks) for who in moment.people
        )
        if verb in IDLE_VERBS and not (objects or is_news):
            return None
        is_thing = not (phrasing.is_person(whole[place - 1]) or phrasing.is_creature(whole[place - 1]) or people)
        if verb in AT_REST and is_thing and (not objects or phrasing.is_furniture(whole[place - 1])):
            return None
        if verb in {"hold", "carry"} and not all(map(phrasing.can_be_held, objects[:1])):
            return None
        doing = participle(verb) or verb
        said = (candidate.chances.get(each, 0.5) for each in objects)
        signs = {
            "verb": math.log(candidate.chances.get(doing, 0.8)),
            "nouns": -math.log1p(min(max(ranks), 100)) / 2,
            "words": math.log(max(0.02, min(said, default=0.5))),
            "fit": self.grounding.fit(row, " ".join(whole if objects or not base.place else [*whole, base.place])),
            "agreed": 1.0
            * any(f" {whole[place]}" in x.wordings[0] and base.start - x.end < NEAR_SECONDS for x in earlier[-1:]),
            "seen": 1.0 * bool(people or context.creature),
        }
        lengths = [phrasing.with_blanks(each, people) for each in reversed(list(accumulate(kept)))]
        blanks = [
            Blank(None, who)
            if isinstance(who, str)
            else Blank(moment.figures[who].id, people[who].noun, moment.figures[who].person)
            for who in lengths[0][1]
        ]
        wordings = [phrasing.sentence(each) for each, _ in lengths]
        return replace(base, wordings=wordings, blanks=blanks, confidence=confidence(signs), thing=thing)

    def _rank(self, noun: str, moment: Moment, is_subject: bool) -> float:
        """How far it is from being what SigLIP sees. What the earlier stages found needs no more proof."""
        row, names = moment.stretch.row, [_name(each).split()[-1] for each in moment.seen.names]
        if noun in EMPTY_NOUNS:
            return math.inf
        if noun in names or (moment.creature and phrasing.is_creature(noun)):
            return 0.0
        if not is_subject and (facing := self._creature_nearby(moment, 1)) and _name(facing).endswith(noun):
            return 2.0
        if phrasing.is_person(noun):
            if noun not in phrasing.SEXES or (not is_subject and len(moment.figures) < 2 and not moment.creature):
                return math.inf
            rank = 0.0 if moment.figures else self._anyone(row)
            return rank if rank <= 2 * MAX_SUBJECT_RANK else math.inf
        rank = self.grounding.rank(row, noun, is_subject or phrasing.is_creature(noun))
        rank /= BACKDROP_EASE if noun in BACKDROP_NOUNS else 1
        return math.inf if (is_subject or phrasing.is_creature(noun)) and rank > MAX_SUBJECT_RANK else rank

    def _creature_nearby(self, moment: Moment, keyframes: int = NEAR_KEYFRAMES) -> str | None:
        near = [moment, *self.every[max(0, moment.stretch.row - keyframes) : moment.stretch.row + keyframes + 1]]
        return next((x.creature for x in near if x.creature and overlap(x.span, moment.span) > -NEAR_SECONDS), None)

    def _creature(self, entity: str, row: int) -> str:
        """One steady noun, with its size if the film has two."""
        name, rows = _name(entity), [each.stretch.row for each in self.every if each.creature == entity]
        if row in rows and (herd := self.grounding.herd(name, row)):
            return herd
        size = self.grounding.size(name, row, rows)
        return f"a {size} {name}" if size else f"{article_for(name)} {name}"

    def _presence(
        self, base: Draft, moment: Moment, people: Sequence[Present], earlier: Sequence[Draft]
    ) -> Draft | None:
        """No action can be believed. A new creature, person or place is still news."""
        lately = [each for each in earlier if base.start - each.end < 6 * NEAR_SECONDS]
        thing = moment.creature and self._creature(moment.creature, moment.stretch.row)
        is_plain = moment.creature and moment.seen.names[moment.creature] >= PLAIN_CREATURE
        if moment.creature and thing and is_plain and not any(thing[2:] in (each.thing or "") for each in lately):
            chance = round(0.9 * moment.seen.names[moment.creature], 3)
            words = [*thing.split(), "appears" if thing.split()[0] in ARTICLES else "appear"]
            return replace(base, wordings=[phrasing.sentence(words)], confidence=chance, thing=thing)
        blanks = [Blank(x.id, who.noun, x.person) for x, who in zip(moment.figures, people, strict=False)]
        for blank in (each for each in blanks if each.person in self.main_cast):
            first = next(each for each in self.every if blank.person in each.people)
            is_told = any(each.person == blank.person for draft in earlier for each in draft.blanks)
            if base.start - first.stretch.end < NEAR_SECONDS and not is_told:
                return replace(base, wordings=["{0} appears."], blanks=[blank], confidence=0.8)
        if base.place and base.place != next((each.place for each in reversed(earlier) if each.place), None):
            where = base.place.split()[1:]
            return replace(base, wordings=[phrasing.sentence(where[where[0] == "the" :])], confidence=0.7)
        if not moment.required:
            return None
        if blanks:
            return replace(base, wordings=["{0} is there."], blanks=blanks[:1], confidence=0.7)
        return replace(base, wordings=[UNTOLD[bool(earlier) and earlier[-1].wordings[0] == UNTOLD[0]]])


def _name(entity: str) -> str:
    return entity.partition(":")[2].replace("_", " ")


def _was_heard(words: Sequence[str], dialogue: Sequence[str]) -> bool:
    def stems(text: str) -> set[str]:
        return (
            {phrasing.stem(word) for word in re.findall(r"[a-z]+", text.lower())} - FUNCTION_WORDS - {*phrasing.SEXES}
        )

    return len(own := stems(" ".join(words))) > 1 and any(own <= stems(each) for each in dialogue)
