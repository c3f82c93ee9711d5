"""Writing a line with blanks for each planned moment."""

from collections.abc import Callable, Sequence
from functools import cache

from msgspec.structs import replace
from PIL import Image

from vidid.describe.clauses import CROWDS, HUMAN_NOUNS, head, is_animal, is_person
from vidid.describe.judging import SURE_WORD, Judge, Verdict
from vidid.describe.plan import Figure, Moment
from vidid.describe.scenery import ANIMAL, SURE_PLACE, Scenery, place_line
from vidid.describe.sentences import View, Word, spoken
from vidid.describe.subjects import choose_subjects, possible_subjects, strip_with
from vidid.english.grammar import FEMALE_NOUNS, MALE_NOUNS, article_for, capitalised
from vidid.intervals import Interval
from vidid.link.tagger import CLEAR_LEAD, PLAINLY_SHOWN, Tagger
from vidid.models.siglip import Siglip
from vidid.people.labels import CLOTHES
from vidid.records import Blank, Draft, Person
from vidid.script.continuity import WRITING
from vidid.vectors import Vectors

COLOURS = {*CLOTHES, "gray"}
PERSON_CHANCE, NOBODY_CHANCE = 0.4, 0.02
"""SigLIP's probability above which someone may be in a picture without a face, and below which nobody is."""
SILENCE_SECONDS = 6.0
"""After this long with neither speech nor a line, a general line is better than none."""
SURE_SIGHT = 0.5
SEEN, GONE = "{0} is in view.", "{0} is no longer in view."
UNTOLD = ("The view changes.", "The view changes again.")
"""For a shot that must have a line, and of which nothing can be believed. Their confidence is 0."""
VAGUE_SUBJECTS = frozenset("character figure creature object thing".split())


class Drafter:
    def __init__(
        self,
        look: Callable[[Image.Image], View],
        siglip: Siglip,
        people: Sequence[Person],
        load: Callable[[str], Image.Image],
    ) -> None:
        self._look, self._siglip, self._load = look, siglip, load
        self._nouns: dict[str | None, str] = {person.id: _noun(person.label) for person in people}
        self._tagger, self._scenery = Tagger(siglip), Scenery(siglip)
        self._read = cache(lambda text: siglip.texts([text])[0])

    def prefetch(self, moment: Moment) -> View | None:
        """Show the describer the moment's picture, unless which part of it to show depends on the earlier drafts."""
        strips = {self._strip(moment, each) for each in possible_subjects(moment)} if moment.characters else {None}
        return self._show(moment, strips.pop()) if len(strips) == 1 else None

    def draft(
        self, moment: Moment, vectors: Vectors, earlier: Sequence[Draft], prefetched: View | None = None
    ) -> Draft | None:
        """It depends on the earlier drafts and on nothing else that came before, so a run can resume."""
        stretch, vector = moment.stretch, vectors[moment.stretch.row]
        silent_since = max(moment.gap_start, earlier[-1].end if earlier else 0.0)
        is_due = moment.required or stretch.end - silent_since >= SILENCE_SECONDS
        base = Draft(stretch.keyframe.time, stretch.start, stretch.end, stretch.shot, [], [], 0.0)
        if moment.characters:
            return self._of_characters(base, moment, vector, earlier, is_due, prefetched)
        if draft := self._departure(base, vector, earlier):
            return draft
        view = prefetched or self._show(moment)
        judge = self._judge(view, vector, earlier[-1] if earlier and earlier[-1].thing else None)
        base.place = self._scenery.place(vector, view.assent)
        draft = self._of_scenery(base, view, judge, vector, earlier)
        if not draft and moment.spare:
            draft = self.draft(moment.spare, vectors, earlier)
        # A stranger who is merely in view, near the characters, is most likely one of them from behind.
        if draft is None or (moment.near_characters and draft.wordings == [SEEN]):
            draft = self._in_general(base, view, vector, earlier, is_due) or (draft if moment.required else None)
        if draft is None and moment.required:
            return replace(base, wordings=[UNTOLD[bool(earlier) and earlier[-1].wordings[0] == UNTOLD[0]]])
        return draft

    def _in_general(
        self, base: Draft, view: View, vector: Vectors, earlier: Sequence[Draft], is_due: bool
    ) -> Draft | None:
        """Only to establish a place or to end a silence."""
        last_place = next((each.place for each in reversed(earlier) if each.place), None)
        new_place = base.place if base.place != last_place else None
        if not (is_due or new_place):
            return None
        stale = [each.wordings[0] for each in earlier[-2:]] + [ANIMAL for each in earlier[-4:] if each.thing]
        line, chance = self._scenery.sight(vector, view.assent, stale) or (None, 0.0)
        if new_place and (chance < SURE_SIGHT or line == WRITING):
            line, chance = place_line(new_place), SURE_PLACE
        return replace(base, wordings=[line], confidence=round(0.6 + 0.3 * chance, 3)) if line else None

    def _show(self, moment: Moment, strip: Interval | None = None) -> View:
        picture = self._load(moment.stretch.keyframe.thumbnail)
        if strip:
            left, right = (int(edge * picture.width) for edge in strip)
            picture = picture.crop((left, 0, right + 1, picture.height))
        return self._look(picture)

    def _cast(self, moment: Moment, subjects: Sequence[Figure]) -> tuple[str, list[Figure], str | None]:
        """The subjects' noun, the other figures, and the other's noun if there is just one."""
        noun = "two people" if len(subjects) == 2 else self._nouns[subjects[0].track.person]
        others = [figure for figure in moment.figures if figure not in subjects]
        return noun, others, self._nouns.get(others[0].track.person) if len(others) == 1 else None

    def _strip(self, moment: Moment, subjects: Sequence[Figure]) -> Interval | None:
        """Where the subject's noun would fit another figure too, the part of the picture that has the subject alone."""
        noun, others, other = self._cast(moment, subjects)
        is_clear = not others or ({noun, other} & MALE_NOUNS and {noun, other} & FEMALE_NOUNS)
        return None if is_clear else strip_with(subjects[0], others)

    def _judge(self, view: View, vector: Vectors, last: Draft | None) -> Judge:
        def fit(text: str) -> float:
            return float(self._siglip.logits(vector, self._read(text)))

        def is_barred(predicate: str) -> bool:
            is_repeat = last is not None and any(each.endswith(f" {predicate}.") for each in last.wordings)
            return is_repeat or self._scenery.misplaces(vector, predicate)

        return Judge(view.assent, fit, is_barred)

    def _of_characters(
        self,
        base: Draft,
        moment: Moment,
        vector: Vectors,
        earlier: Sequence[Draft],
        is_due: bool,
        prefetched: View | None,
    ) -> Draft | None:
        """The line is begun for the describer, so that it is about a known face."""
        told = {_subjects_of(each): each for each in earlier}
        subjects = choose_subjects(moment, {who: draft.start for who, draft in told.items()})
        who, plural = frozenset(each.track.person for each in subjects), len(subjects) == 2
        (noun, others, other), strip = self._cast(moment, subjects), self._strip(moment, subjects)
        view = prefetched or self._show(moment, strip)
        judge = self._judge(view, vector, told[who] if who in told and told[who] is earlier[-1] else None)
        just_said = told[who].wordings[0] if who in told and told[who].shot == base.shot else ""
        news = [each for each in view.about(f"the {noun}", plural) if f"}} {each.verb.text}" not in just_said]
        verdict = judge.best(news, None if strip else other)
        if verdict is None:
            is_known = any(who <= each for each in told)
            if is_known and not is_due:
                return None
            arrive = all(each.track.start >= base.start for each in subjects)
            predicate = (
                ("is back in view", "are back in view")
                if is_known and arrive
                else ("comes into view", "come into view")
                if arrive
                else ("is in view", "are in view")
            )
            verdict = Verdict([], [predicate[plural]], 0.9 * min(max(f.score for f in s.track.faces) for s in subjects))
        named = [*subjects, *others] if "{1}" in verdict.predicates[0] else subjects
        return replace(
            base,
            start=max(base.start, *(each.track.start for each in named)),
            end=min(base.end, *(each.track.end for each in named)),
            wordings=_wordings("{0} and {1}" if plural else "{0}", verdict),
            blanks=[Blank(each.track.id, self._nouns[each.track.person], each.track.person) for each in named],
            confidence=round(verdict.confidence, 3),
            place=self._scenery.place(vector, view.assent),
        )

    def _departure(self, base: Draft, vector: Vectors, earlier: Sequence[Draft]) -> Draft | None:
        """The one person of the last line, in this same shot, is gone."""
        if not earlier or earlier[-1].shot != base.shot or len(earlier[-1].blanks) != 1:
            return None
        last = earlier[-1]
        if last.wordings == [GONE] or last.blanks[0].track or self._scenery.person_chance(vector) > NOBODY_CHANCE:
            return None
        return replace(base, wordings=[GONE], blanks=last.blanks, confidence=last.confidence)

    def _of_scenery(
        self, base: Draft, view: View, judge: Judge, vector: Vectors, earlier: Sequence[Draft]
    ) -> Draft | None:
        """No character's face is in view, so anyone whom the describer sees stays unidentified."""
        last = earlier[-1] if earlier else None
        known = next((each.thing.split()[-1] for each in reversed(earlier[-4:]) if each.thing), None)
        if (verdict := self._tell(view, judge, vector, known)) is None:
            return None
        base = replace(base, confidence=verdict.confidence)
        if is_person(noun := head(verdict.subject).text) and noun not in CROWDS:
            seen = _stranger(view, noun if noun in MALE_NOUNS | FEMALE_NOUNS else "person")
            was_empty = last and last.shot == base.shot and (not last.blanks or last.wordings == [GONE])
            verdict = Verdict([], verdict.predicates or ["comes into view" if was_empty else "is in view"], 0.0)
            return replace(base, wordings=_wordings("{0}", verdict), blanks=[Blank(None, seen)])
        if not verdict.predicates and last and last.thing and last.wordings[0].endswith(f"{noun}."):
            return None
        return replace(base, wordings=_wordings(spoken(verdict.subject), verdict), thing=spoken(verdict.subject))

    def _tell(self, view: View, judge: Judge, vector: Vectors, known: str | None) -> Verdict | None:
        """The describer's own subject if SigLIP allows it, else one that SigLIP sees or that was just there."""
        subject, sentences = view.freely()
        likely = self._tagger.likely(vector)
        after_animal = known is not None and is_animal(known)
        if known and after_animal and not likely and self._tagger.may_be(vector, known):
            likely = known
        noun = head(subject).text if subject else None
        # An animal that takes the place of another must be plain to see.
        plain = self._tagger.plainly(vector)
        is_plain = plain is not None and (plain[1] >= PLAINLY_SHOWN or not after_animal)
        is_rival = bool(noun and after_animal and noun != known and is_animal(noun))
        if noun and (is_plain or not is_rival) and self._allowed(subject, vector, likely):
            agreed = is_person(noun) or noun == likely or (is_animal(noun) and self._tagger.lead(vector, noun) > 0.5)
            if verdict := judge.best(sentences) or (judge.presence(subject) if agreed else None):
                return verdict
        if likely is None or noun == likely:
            return None
        words = [Word(word, 1.0) for word in (article_for(likely), *likely.split())]
        if is_animal(likely) and likely != known and not is_plain:
            return None  # SigLIP's second thoughts about animals are often wrong, and the describer agrees to any
        return judge.best(view.about(spoken(words))) or judge.presence(words)

    def _allowed(self, subject: Sequence[Word], vector: Vectors, likely: str | None) -> bool:
        noun = head(subject).text
        if noun in VAGUE_SUBJECTS:
            return False
        if any(is_person(word.text) for word in subject):
            return is_person(noun) and self._scenery.person_chance(vector) >= PERSON_CHANCE
        if not is_animal(noun):
            return self._tagger.may_be(vector, noun)
        rival_is_told = likely is not None and is_animal(likely) and self._tagger.plainly(vector) is None
        return noun == likely or self._tagger.lead(vector, noun) > (0 if rival_is_told else -CLEAR_LEAD)


def _subjects_of(draft: Draft) -> frozenset[str | None]:
    return frozenset(blank.person for blank in draft.blanks[: 1 + draft.wordings[0].startswith("{0} and {1}")])


def _stranger(view: View, noun: str) -> str:
    """Someone without a face is known by their clothes, where the describer is sure of the colour."""
    colours = (word.text for word in view.clothes(noun) if word.text in COLOURS and word.chance >= SURE_WORD)
    return next((f"{noun} in {colour.replace('gray', 'grey')}" for colour in colours), noun)


def _wordings(subject: str, verdict: Verdict) -> list[str]:
    return [capitalised(f"{subject} {each}.") for each in verdict.predicates] or [f"There is {subject}."]


def _noun(label: str) -> str:
    return next((word for word in label.split() if word in HUMAN_NOUNS), "person")
