"""Writing a line with blanks for each planned moment."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from PIL import Image

from vidid.describe.clauses import CROWDS, HUMAN_NOUNS, head, is_animal, is_person
from vidid.describe.judging import SURE_WORD, Judge, Verdict, spoken
from vidid.describe.plan import Figure, Moment
from vidid.describe.safe_lines import safe_line, shows_a_person
from vidid.describe.steering import Steering, Word
from vidid.english.grammar import article_for, capitalised
from vidid.extract.looks import CLOTHES
from vidid.link.sight import CLEAR_LEAD, Sight
from vidid.models.describer import Context, Describer
from vidid.models.siglip import Siglip
from vidid.records import Blank, Draft, Person
from vidid.vectors import Vectors

COMPANION_HEIGHT = 0.6
"""Two faces share a line if the smaller is this share of the larger."""
MALE, FEMALE = {"man", "boy"}, {"woman", "girl"}
COLOURS = {*CLOTHES, "gray"}


class Drafter:
    def __init__(
        self,
        describer: Describer,
        siglip: Siglip,
        people: Sequence[Person],
        load: Callable[[str], Image.Image],
    ) -> None:
        self._describer, self._steering, self._siglip, self._load = (
            describer,
            Steering(describer),
            siglip,
            load,
        )
        self._nouns: dict[str | None, str] = {person.id: _noun(person.label) for person in people}
        self._sight = Sight(siglip)
        self._read = cache(lambda text: siglip.texts([text])[0])
        self._told: dict[frozenset[str | None], float] = {}
        """When each person, or pair, last had a line."""
        self._last: tuple[int, frozenset[str | None], str] | None = None
        """The shot, subject and verb of the last line about a character."""

    def draft(self, moment: Moment, vector: Vectors) -> Draft | None:
        picture = self._load(moment.stretch.keyframe.thumbnail)
        return (self._of_characters if moment.characters else self._of_scenery)(moment, picture, vector)

    def _see(self, picture: Image.Image, vector: Vectors) -> tuple[Context, Judge]:
        seen = self._describer.see(picture)
        assent = partial(self._steering.assent, seen)
        return seen, Judge(assent, lambda text: float(self._siglip.logits(vector, self._read(text))))

    def _of_characters(self, moment: Moment, picture: Image.Image, vector: Vectors) -> Draft | None:
        """The line is begun for the describer, so that it is about a known face."""
        subjects = self._subjects(moment)
        who, plural = frozenset(each.track.person for each in subjects), len(subjects) == 2
        noun = "two people" if plural else self._nouns[subjects[0].track.person]
        others = [figure for figure in moment.figures if figure not in subjects]
        other = self._nouns.get(others[0].track.person) if len(others) == 1 else None
        if others and not ({noun, other} & MALE and {noun, other} & FEMALE):  # the noun would fit either
            picture, other = _alone(picture, subjects[0], others), None
        seen, judge = self._see(picture, vector)
        sentences = self._steering.about(seen, f"the {noun}", plural)
        news = [each for each in sentences if (moment.stretch.shot, who, each.verb.text) != self._last]
        verdict = judge.best(news, other)
        if verdict is None:
            if not moment.required and any(who <= told for told in self._told):
                return None
            arrive = all(each.track.start >= moment.stretch.start for each in subjects)
            predicate = ("comes into view", "come into view") if arrive else ("is there", "are there")
            verdict = Verdict([], [predicate[plural]], min(max(f.score for f in s.track.faces) for s in subjects))
        self._told[who] = moment.stretch.start
        self._last = (moment.stretch.shot, who, verdict.predicates[0].split()[0])
        named = [*subjects, *others] if "{1}" in verdict.predicates[0] else subjects
        return Draft(
            time=moment.stretch.keyframe.time,
            start=max(moment.stretch.start, *(each.track.start for each in named)),
            end=min(moment.stretch.end, *(each.track.end for each in named)),
            shot=moment.stretch.shot,
            wordings=_wordings("{0} and {1}" if plural else "{0}", verdict),
            blanks=[Blank(each.track.id, self._nouns[each.track.person]) for each in named],
            confidence=verdict.confidence,
        )

    def _subjects(self, moment: Moment) -> list[Figure]:
        """Of the nearest characters: two together at first, and then whoever has waited longest."""
        least = COMPANION_HEIGHT * moment.characters[0].height
        near = [each for each in moment.characters if each.height >= least]
        pair = [sorted(near, key=lambda each: each.box[0])] if len(near) == len(moment.figures) == 2 else []
        options = pair + [[each] for each in near]
        return min(options, key=lambda option: self._told.get(frozenset(f.track.person for f in option), -1.0))

    def _of_scenery(self, moment: Moment, picture: Image.Image, vector: Vectors) -> Draft | None:
        """No character's face is in view, so anyone whom the describer sees stays unidentified."""
        seen, judge = self._see(picture, vector)
        verdict = self._tell(seen, judge, vector)
        blanks = []
        if verdict and is_person(noun := head(verdict.subject).text) and noun not in CROWDS:
            blanks = [Blank(None, self._stranger(seen, noun if noun in MALE | FEMALE else "person"))]
        if verdict:
            wordings, confidence = (
                _wordings("{0}" if blanks else spoken(verdict.subject), verdict),
                verdict.confidence,
            )
        elif moment.required:
            line, confidence = safe_line(vector, self._siglip)
            wordings = [line]
        else:
            return None
        stretch = moment.stretch
        return Draft(stretch.keyframe.time, stretch.start, stretch.end, stretch.shot, wordings, blanks, confidence)

    def _tell(self, seen: Context, judge: Judge, vector: Vectors) -> Verdict | None:
        """The describer's own subject if SigLIP allows it, else what SigLIP plainly sees."""
        subject, sentences = self._steering.freely(seen)
        plain, _ = self._sight.plainly(vector) or (None, 0)
        if subject and self._allowed(subject, vector):
            noun = head(subject).text
            agreed = is_person(noun) or noun == plain or (is_animal(noun) and self._sight.lead(vector, noun) > 0.5)
            if verdict := judge.best(sentences) or (judge.presence(subject) if agreed else None):
                return verdict
        if plain is None or (subject and head(subject).text == plain):
            return None
        words = [Word(word, 1.0) for word in (article_for(plain), *plain.split())]
        return judge.best(self._steering.about(seen, spoken(words))) or judge.presence(words)

    def _allowed(self, subject: Sequence[Word], vector: Vectors) -> bool:
        noun = head(subject).text
        if any(is_person(word.text) for word in subject):
            return is_person(noun) and shows_a_person(vector, self._siglip)
        return not is_animal(noun) or self._sight.lead(vector, noun) > -CLEAR_LEAD

    def _stranger(self, seen: Context, noun: str) -> str:
        """Someone without a face is known by their clothes, where the describer is sure of the colour."""
        words = self._steering.phrase(seen, f"What is the {noun} wearing?", f" The {noun} is wearing")
        colour = next((word.text for word in words if word.text in COLOURS and word.chance >= SURE_WORD), None)
        return f"{noun} in {colour.replace('gray', 'grey')}" if colour else noun


def _wordings(subject: str, verdict: Verdict) -> list[str]:
    return [capitalised(f"{subject} {each}.") for each in verdict.predicates] or [f"There is {subject}."]


def _noun(label: str) -> str:
    return next((word for word in label.split() if word in HUMAN_NOUNS), "person")


def _alone(picture: Image.Image, subject: Figure, others: Sequence[Figure]) -> Image.Image:
    """The upright strip of the picture that has the subject's face and no one else's."""
    x0, _, x1, _ = subject.box
    left = max((min(x0, each.box[2]) for each in others if each.box[0] < x0), default=0.0)
    right = min((max(x1, each.box[0]) for each in others if each.box[0] >= x0), default=1.0)
    return picture.crop((int(left * picture.width), 0, int(right * picture.width) + 1, picture.height))
