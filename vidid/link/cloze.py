"""Asking the masked language model what a phrase stands for."""

from collections.abc import Iterable, Sequence

import numpy as np
from lemminflect import getInflection
from scipy.special import logsumexp

from vidid.english import wordnet
from vidid.link.dialogue import Dialogue
from vidid.link.mentions import GROUPS, OPENERS, POSSESSIVES, ROLES, Phrase
from vidid.link.species import Name
from vidid.models.text import TextEncoder
from vidid.vectors import Vectors

SENTENCES_BEFORE, MAX_TOKENS = 2, 60
STAND_INS = {"animal": ["wolf", "deer", "fox", "monkey", "goat", "lion", "frog", "elephant"]}
"""Common words that are read in place of a name which the model only knows in pieces ("narwhal")."""
LIKELIEST = 150
"""Guesses that are looked up in WordNet."""


class Cloze:
    def __init__(self, dialogue: Dialogue, phrases: Sequence[Phrase], encoder: TextEncoder) -> None:
        self._dialogue, self._encoder = dialogue, encoder
        named = [phrase for phrase in phrases if phrase.name]
        self._words: dict[Name, str] = {}
        used = {each.name.name for each in named if each.name}
        for name in dict.fromkeys(each.name for each in named if each.name):
            spare = [word for word in STAND_INS.get(name.kind, []) if word not in used] or [name.name]
            known = len(encoder.tokens(name.name)) == 1
            self._words[name] = (
                name.name if known else spare[sum(n.name != w for n, w in self._words.items()) % len(spare)]
            )
        self._read_as = {}
        for each in named:
            if each.name and self._words[each.name] != each.name.name:
                self._read_as[each.last] = _forms(self._words[each.name])[bool(each.plural)]
                self._read_as |= dict.fromkeys(range(each.last - each.name.name.count(" "), each.last), "")

    def guesses(self, phrase: Phrase) -> Vectors:
        """Log-probabilities of each word, with "she" read as "the [MASK]" and "her" as "the [MASK]'s"."""
        dialogue, sentence = self._dialogue, self._dialogue.tokens[phrase.last].sentence
        around = dialogue.sentences(sentence - SENTENCES_BEFORE, sentence)
        word, following = dialogue.word(phrase.last), dialogue.word(phrase.last + 1)
        before = self._text(range(max(around.start, phrase.last - MAX_TOKENS), phrase.last))
        after = self._text(range(phrase.last + 1, min(around.stop, phrase.last + MAX_TOKENS)))
        if phrase.form == "pronoun":
            owns = word in POSSESSIVES and (word != "her" or (following.isalpha() and following not in OPENERS))
            before, after = f"{before} the", f"'s {after}" if owns else after
        masks, _ = self._encoder.masked([[before, after]])[0]
        return self._encoder.log_probs(masks)[0]

    def _text(self, tokens: Iterable[int]) -> str:
        return " ".join(self._read_as.get(index, self._dialogue.word(index)) for index in tokens)

    def of_name(self, guesses: Vectors, name: Name) -> float:
        """The log-probability of the name, singular or plural."""
        forms = map(self._encoder.tokens, _forms(self._words.get(name, name.name.rpartition(" ")[2])))
        return float(logsumexp([guesses[tokens[0]] for tokens in forms if len(tokens) == 1] or [-12.0]))

    def of_kind(self, guesses: Vectors, kind: str, roles: bool = False, besides: str = "") -> float:
        """The share of the likeliest guesses that are of this kind. `roles` counts "mother" and "herd" in."""
        tokens = np.argpartition(guesses, -LIKELIEST)[-LIKELIEST:]
        nouns = [next(iter(wordnet.singulars(self._encoder.word(int(token)))), "") for token in tokens]
        either = ROLES | GROUPS | {"species", "breed"}
        shares = np.array([float(roles) if noun in either else wordnet.share_of_uses(noun, kind) for noun in nouns])
        weights = np.exp(guesses[tokens]) * [noun != besides for noun in nouns]
        return float(weights @ shares / (weights.sum() + 1e-9))


def _forms(word: str) -> tuple[str, str]:
    return word, getInflection(word, "NNS")[0]
