"""Which words name a kind of animal, or of any other WordNet class."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from vidid.english import wordnet
from vidid.english.common_nouns import COMMON
from vidid.english.grammar import parts_of_speech
from vidid.errors import UsageError
from vidid.link.dialogue import Dialogue

LONGEST_NAME = 4
"""Words, as in "great white shark"."""
NOT_SPECIES = frozenset(
    """animal beast creature brute critter fauna male female young adult baby cub pup calf foal chick kid mate
    bull sire dam hen cock buck doe stag sow yearling hatchling fledgling nestling newborn offspring larva
    predator prey pet giant monster head stock game queen worker soldier blue copper mount stray survivor
    mammal vertebrate carnivore herbivore scavenger killer racer world man human humanity hunter migrant
    livestock wildlife bay char chat drum grub layer mutant permit pointer ray rail roller runner sole swift
    toy devil diver emperor monarch monitor knot nag redhead sleeper stayer stunt tom jack jenny molly billy
    pen cob horse's schoolmaster sergeant feeder biter entire grey gray plug""".split()
)
"""Words that WordNet files under animals and that seldom or never name a kind of one."""


@dataclass(frozen=True, order=True)
class Name:
    kind: str
    name: str

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.name}".replace(" ", "_")


@dataclass(frozen=True)
class Naming:
    """Tokens `first` to `last` may be this name."""

    first: int
    last: int
    name: Name
    plural: bool
    share: float
    """How much of the words' general use means this: little for "seal", all for "zebra"."""


class Names:
    def __init__(self, kinds: Sequence[str], vocabulary: Mapping[str, Sequence[str]]) -> None:
        """`vocabulary` has the user's own ids ("kind:name"), each with the words for it."""
        self.kinds = [kind for kind in kinds if kind not in {"person", "thing"}]
        self._listed = {name: Name("thing", name) for name in COMMON["thing"] if "thing" in kinds}
        self._own = {word: Name(*key.split(":", 1)) for key, words in vocabulary.items() for word in words}
        self._first_called: dict[tuple[str, int], Name] = {}

    @property
    def own(self) -> list[Name]:
        return sorted(set(self._own.values()))

    def find(self, dialogue: Dialogue) -> Iterator[Naming]:
        """The longest name wins, so "polar bears" is not a bear."""
        tokens, first = dialogue.tokens, 0
        while first < len(tokens):
            for last in range(min(first + LONGEST_NAME, len(tokens)) - 1, first - 1, -1):
                words = [token.word for token in tokens[first : last + 1]]
                if all(word[0].isalnum() for word in words) and (found := self._look_up(" ".join(words))):
                    yield Naming(first, last, *found)
                    first = last
                    break
            first += 1

    def _look_up(self, phrase: str) -> tuple[Name, bool, float] | None:
        for form in (phrase, phrase.removesuffix("s"), phrase.removesuffix("es")):
            if form in self._own:
                return self._own[form], form != phrase, 1.0
        for noun in wordnet.singulars(phrase):
            for kind in self.kinds:
                if (synset := sense(noun, kind)) is not None:
                    # Synonyms ("hippo", "hippopotamus") are one entity, under the word that came first.
                    # A word for two animals is no synonym: "hedgehog" is also a word for a porcupine.
                    name = Name(kind, noun)
                    if sum(wordnet.is_a(other, kind) for other in wordnet.senses(noun)) == 1:
                        name = self._first_called.setdefault((kind, synset), name)
                    return name, noun != phrase, wordnet.share_of_uses(noun, kind)
            if noun in self._listed:
                return self._listed[noun], noun != phrase, wordnet.share_of_uses(noun, "physical entity")
        return None


def sense(noun: str, kind: str) -> int | None:
    """The commonest sense in which the noun is a kind of `kind`."""
    if noun == kind or len(noun) < 3 or (kind == "animal" and noun in NOT_SPECIES):
        return None
    synset = next((each for each in wordnet.senses(noun) if wordnet.is_a(each, kind)), None)
    if synset is not None and kind == "animal" and any(wordnet.is_a(synset, no) for no in ("hominid", "young")):
        return None
    is_agent = noun.endswith("er") and "VERB" in parts_of_speech(noun[:-2]) and wordnet.senses(noun)[:1] != [synset]
    return None if is_agent else synset  # a poacher and a skipper are also a fish and a butterfly


def related(first: Name, second: Name) -> bool:
    """Whether the first is a kind of the second, as a macaw is of parrot and a polar bear of bear."""
    narrow, wide = sense(first.name, first.kind), sense(second.name, second.kind)
    if first == second or first.kind != second.kind:
        return False
    by_wordnet = narrow is not None and wide is not None and wide in wordnet.ancestors(narrow)
    words = (
        {word.rpartition(" ")[2] for s in wordnet.ancestors(narrow) for word in wordnet.synonyms(s)} if narrow else ()
    )
    return by_wordnet or second.name in words or first.name.endswith(f" {second.name}")


def akin(first: Name, second: Name) -> bool:
    """Whether one picture could rightly be called by both: they are the same, or one is a kind of the other."""
    return first == second or related(first, second) or related(second, first)


def check_kinds(kinds: Sequence[str]) -> None:
    for kind in kinds:
        if not wordnet.senses(kind):
            raise UsageError(f"--kind {kind}: WordNet has no such class. Give a singular noun, such as vehicle.")
