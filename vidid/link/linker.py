"""Linking animals, and things of other kinds, between the subtitles, the writing on screen and the keyframes."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from PIL import Image
from scipy.special import expit

from vidid.english import wordnet
from vidid.english.common_nouns import COMMON
from vidid.link import joint
from vidid.link.anaphora import Reader
from vidid.link.cloze import Cloze
from vidid.link.dialogue import Dialogue
from vidid.link.mentions import PLURAL, SINGULAR, Phrase, candidates
from vidid.link.species import Name, Names, akin, related, sense
from vidid.link.tagger import PLAINLY_SHOWN, Tagger
from vidid.link.visual_scores import USUAL_LOG_ODDS, picture_features, tiles
from vidid.link.written import Writing, painted_over
from vidid.models.siglip import Siglip
from vidid.models.text import TextEncoder
from vidid.picture.keyframes import Stretch, stretches
from vidid.records import Label, Mention, Shot
from vidid.vectors import Vectors

SHOWN, UNNAMED_SHOWN = 0.5, 0.9
"""Probabilities above which a keyframe shows a name: the paper's, and a stricter one for a name never said,
or for one in a picture that is captioned with another."""
GLIMPSED = 0.15
"""Above this a keyframe makes a name said far away a candidate for the mentions spoken over it."""
LINKED = 0.35
"""A mention whose likeliest name is below this has no entity."""


class StrayMention(Exception):
    """A mention given by the user does not match the subtitles."""


@dataclass(frozen=True)
class Linker:
    dialogue: Dialogue
    stretches: Sequence[Stretch]
    keyframes: Vectors
    closer: Callable[[int], Vectors]
    """The vectors of a keyframe's tiles."""
    tagger: Tagger
    encoder: Callable[[], TextEncoder]
    """Loaded only if the subtitles name something."""
    weights: joint.Weights
    written: Mapping[int, Sequence[Name]]
    """The names that are written on each keyframe. Its vectors are of the picture without them."""

    @classmethod
    def of(
        cls,
        dialogue: Dialogue,
        shots: Sequence[Shot],
        vectors: Vectors,
        load: Callable[[str], Image.Image],
        siglip: Siglip,
        encoder: Callable[[], TextEncoder],
        written: Mapping[int, Writing],
    ) -> "Linker":
        keyframes = list(stretches(shots))

        def picture(row: int) -> Image.Image:
            whole = load(keyframes[row].keyframe.thumbnail)
            return painted_over(whole, written[row].boxes) if row in written else whole

        def closer(row: int) -> Vectors:
            return siglip.pictures(tiles(picture(row)))

        vectors = vectors.copy()
        for row in written:
            vectors[row] = siglip.pictures([picture(row)])[0]
        names = {row: writing.names for row, writing in written.items()}
        return cls(dialogue, keyframes, vectors, closer, Tagger(siglip), encoder, joint.Weights.shipped(), names)

    def gather(
        self, names: Names, mentions: str | Sequence[Mention], people: Sequence[Mention] = ()
    ) -> tuple[list[Phrase], joint.Evidence]:
        """The phrases that are names, and all that the field needs. `mentions` is a filter, or the mentions.

        `people` are mentions of people by name, near which "he" and "she" are not taken for animals.
        """
        dialogue = self.dialogue
        near = joint.keyframes_near(dialogue.lines, self.stretches)
        namings = list(names.find(dialogue))
        written = [(row, name) for row, here in self.written.items() for name in here if self._may_show(row, name)]
        if not (namings or written):
            return [], joint.Evidence([], [], [], {}, self.stretches, near)
        kinds = [*names.kinds, *{name.kind for name in names.own if wordnet.senses(name.kind)}]
        phrases = candidates(dialogue, namings, kinds, animacy=mentions != "hypernym")
        reader = Reader(dialogue, Cloze(dialogue, phrases, self.encoder()), people)
        phrases = reader.true_names(phrases)
        if not isinstance(mentions, str):
            phrases = _given(mentions, phrases, dialogue)
        named = [phrase for phrase in phrases if phrase.form == "name"]
        said = [
            joint.Said(phrase.name, dialogue.tokens[phrase.last].line, dialogue.time(phrase.last))
            for phrase in named
            if phrase.name and phrase.name.kind != "thing"
        ]
        glimpsed = self._shown([each.name for each in said], GLIMPSED)
        starts = [stretch.start for stretch in self.stretches]

        def row_at(time: float) -> int:
            return max(0, bisect_right(starts, time) - 1)

        doubts = reader.doubts(phrases, lambda time: glimpsed[row_at(time)], given=not isinstance(mentions, str))
        lines = [dialogue.tokens[doubt.phrase.last].line for doubt in doubts]
        talked_over = {row_at(doubt.time) for doubt in doubts}
        wanted = joint.wanted_pictures(said, near)
        for row, shown in glimpsed.items():
            for name in (name for name, chance in shown.items() if chance > UNNAMED_SHOWN or row in talked_over):
                wanted[name] = sorted({row, *wanted.get(name, ())})
        for row, name in written:
            wanted[name] = sorted({row, *wanted.get(name, ())})
        pictures = picture_features(wanted, self.keyframes, cache(self.closer), self.tagger, self.written)
        return named, joint.Evidence(said, doubts, lines, pictures, self.stretches, near, written)

    def _may_show(self, row: int, name: Name) -> bool:
        """This spares a closer look at every slide that only has the word."""
        return bool(self.tagger.log_odds(self.keyframes[row], self.tagger.read([name.name]))[0] > USUAL_LOG_ODDS)

    def _shown(self, names: Sequence[Name], least: float) -> defaultdict[int, dict[Name, float]]:
        """For each keyframe, those of the names whose probability is above `least`, wherever they are said."""
        everywhere = dict.fromkeys(names, range(len(self.keyframes)))
        features = picture_features(everywhere, self.keyframes, self.keyframes.__getitem__, self.tagger, self.written)
        shown: defaultdict[int, dict[Name, float]] = defaultdict(dict)
        for (row, name), values in features.items():
            if (chance := float(expit(values @ self.weights.picture))) > least:
                shown[row][name] = chance
        return shown

    def decide(
        self, named: Sequence[Phrase], evidence: joint.Evidence, beliefs: joint.Beliefs
    ) -> tuple[list[Mention], list[Label]]:
        mentions = [self.dialogue.mention(p.first, p.last, p.name.id, max(p.share, 0.8)) for p in named if p.name]
        for doubt, chances in zip(evidence.doubts, beliefs.mentions, strict=True):
            entity = doubt.names[chances.argmax()].id if chances.max() >= LINKED else None
            mentions.append(self.dialogue.mention(doubt.phrase.first, doubt.phrase.last, entity, float(chances.max())))
        captions = defaultdict(list)
        for row, name in evidence.written:
            if beliefs.keyframes[row, name] > SHOWN:
                captions[row].append(name)
        shown = defaultdict(list)
        for (row, name), chance in beliefs.keyframes.items():
            if chance > SHOWN and not _yields(name, chance, captions[row]):
                shown[row].append((name, chance))
        return mentions, [
            self._label(row, name, chance)
            for row, here in shown.items()
            for name, chance in here
            if not any(related(other, name) for other, _ in here)  # a jaguar is not listed as a cat too
        ]

    def unprompted(self, kinds: Sequence[str], own: Sequence[Name], evidence: joint.Evidence) -> list[Label]:
        """What is plainly seen though nobody names it: one of the user's names, or a common one."""
        said = {each.name for each in evidence.said}
        plain = self._shown([name for name in own if name not in said], UNNAMED_SHOWN)
        labels = [self._label(row, name, chance) for row, here in plain.items() for name, chance in here.items()]
        said.update(own)
        for row, vector in enumerate(self.keyframes):
            word, chance = self.tagger.plainly(vector) or ("", 0)
            if chance < PLAINLY_SHOWN:
                continue
            kind = next((k for k in kinds if k != "person" and (word in COMMON.get(k, ()) or _is_a(word, k))), None)
            if kind and not any(akin(Name(kind, word), each) for each in said):
                labels.append(self._label(row, Name(kind, word), chance))
        return labels

    def written_labels(self) -> list[Label]:
        return [self._label(row, name, 1.0) for row, here in self.written.items() for name in here]

    def _label(self, row: int, name: Name, chance: float) -> Label:
        return Label(self.stretches[row].keyframe.time, self.stretches[row].shot, name.id, round(chance, 3))


def _yields(name: Name, chance: float, captions: Sequence[Name]) -> bool:
    """Whether a name gives way to those that its picture is captioned with, as a wallaby does to "Kangaroo"."""
    if not captions or name in captions:
        return False
    return chance <= UNNAMED_SHOWN or any(akin(name, caption) for caption in captions)


def _is_a(word: str, kind: str) -> bool:
    return kind not in COMMON and sense(word, kind) is not None


def _given(mentions: Sequence[Mention], found: Sequence[Phrase], dialogue: Dialogue) -> list[Phrase]:
    """The user's mentions as phrases, keeping what was found out about those that we found too."""
    ends = {(dialogue.cue(token), token.end): index for index, token in enumerate(dialogue.tokens)}
    starts = {(dialogue.cue(token), token.start): index for index, token in enumerate(dialogue.tokens)}
    known = {phrase.last: phrase for phrase in found if phrase.form != "human"}
    phrases = []
    for mention in mentions:
        first, last = starts.get((mention.cue, mention.span[0])), ends.get((mention.cue, mention.span[1]))
        if first is None or last is None:
            raise StrayMention(f"cue {mention.cue} has no whole words at {list(mention.span)}")
        word = dialogue.word(last)
        plain = (
            Phrase(first, last, "pronoun", word in PLURAL)
            if word in SINGULAR | PLURAL
            else Phrase(first, last, "noun", None)
        )
        phrases.append(replace(known.get(last, plain), first=first))
    return sorted(phrases, key=lambda phrase: phrase.last)
