"""SmolVLM2 through our own graphs, steered word by word.

It is good at the action and poor at who does it. So its answer is begun for it with whoever is known to be there, its
verb is chosen together with SigLIP, and it is nudged toward the things that the film is known to have.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from threading import Lock

import numpy as np

from vidid.describe.captioners import Candidate, Context, Frame, Present
from vidid.describe.phrasing import HEDGES, NOT_ACTIONS, SEXES, can_be_held
from vidid.english import wordnet
from vidid.english.film_words import ACTIONS, USUAL, USUAL_OF_ANIMALS
from vidid.english.grammar import FUNCTION_WORDS, article_for, parts_of_speech, simple_present
from vidid.models.describer import Context as State
from vidid.models.describer import Describer
from vidid.vectors import Vectors

INTRODUCTION = "<|im_start|>User: You are provided the following series of {} frames from a 0:00:03 [H:MM:SS] video.\n"
QUESTION = "\n\nWhat is happening? Answer in one short sentence.<end_of_utterance>\nAssistant:"
WIDE, WIDE_CELLS = 1.3, (8, 4)
"""A frame this wide is seen at half the height, for half the work, unless it is the keyframe."""
VERBS_WEIGHED, VERBS_TRIED, SIGLIP_WEIGHT = 5, 2, 0.3
UNUSUAL = 2.5
"""Log-odds against a verb that films seldom show. The model learnt from captions, in which anyone in snow skis.
It is doubled for someone too small or dim for the detectors, of whom the model sees little but the setting."""
TOWARD = {"looking": " at", "fighting": ""}
"""With a creature near, these verbs have it for their object."""
MIN_VERB_CHANCE = 0.35
"""A less likely verb is mostly wrong, and its sentence is not written."""
MAX_WORDS, AFTERTHOUGHTS = 8, " with while and as that which"
"""After the verb. What follows one of these words, or a comma, is mostly made up."""
KNOWN_BONUS = 1.5
"""Log-odds added to a word for what the survey found here."""
FRAMES_KEPT = 32
COUNTS = ("one", "two", "three")
PAIRS = {"man": "men", "woman": "women", "boy": "boys", "girl": "girls", "child": "children", "person": "people"}


class OnnxCaptioner:
    def __init__(self, describer: Describer, frames: int) -> None:
        self._model, self.frames = describer, frames
        self._features: dict[float, Vectors] = {}
        self._introductions: dict[int, State] = {}
        self._lock = Lock()

    def prefetch(self, frames: Sequence[Frame]) -> None:
        """Work on a later stretch's frames. It is called from another thread."""
        for frame in frames:
            self._seen(frame)

    def describe(
        self, frames: Sequence[Frame], people: Sequence[Present], words: int, context: Context
    ) -> Iterator[Candidate]:
        """The second is written only if it is asked for."""
        if (count := len(frames)) not in self._introductions:
            self._introductions[count] = self._model.read([INTRODUCTION.format(COUNTS[count - 1])])
        shown = [part for k, each in enumerate(frames) for part in (f"\nFrame from 00:0{k}:", self._seen(each))]
        names = [
            *context.things[not (people or context.creature) :],
            *filter(None, [context.creature if people else None]),
        ]
        known = [self._model.tokens(f" {name}")[0] for name in names]
        said: dict[str, float] = {}
        is_animal = bool(context.creature and not people)
        if subject := _subject(people, context.creature or next(iter(context.things), None)):
            subject = f"{context.herd.capitalize()} are" if is_animal and context.herd else subject
            # Told that it is a dragon, the model has it breathe fire whatever it sees.
            given = ("Animals are" if context.herd else "An animal is") if is_animal else subject
            state = self._model.read([*shown, f"{QUESTION} {given}"], self._introductions[count])
        else:
            state = self._model.read([*shown, QUESTION], self._introductions[count])
            article = max(self._model.tokens(" A An"), key=lambda token: state.log_probs[token])
            start = self._model.extend(state, [article])
            said, noun, state = self._go_on(
                start, known, 4, self._verbs.keys() | self._model.tokens(" is are in with on of")
            )
            be = " are" if " and " in noun else " is"
            subject, state = f"A{noun.rstrip('.')}{be}", self._model.extend(state, self._model.tokens(be))
        usual = (USUAL_OF_ANIMALS if is_animal else USUAL) | ({"fighting"} if people[1:] or context.facing else set())
        doubt = UNUSUAL * (1 if is_animal or any(each.boxes for each in people) or not _is_of_people(subject) else 2)
        for token, chance in self._likely_verbs(state, context, usual, doubt):
            if len(people) == 1 and context.facing and (verb := self._verbs[token]) in TOWARD:
                yield Candidate(f"{subject} {verb}{TOWARD[verb]} a {context.facing}.", said | {verb: chance})
                continue
            start, stops = self._model.extend(state, [token]), self._model.tokens(AFTERTHOUGHTS)
            rest, text, _ = self._go_on(start, known, min(words, MAX_WORDS), stops)
            yield Candidate(f"{subject} {self._verbs[token]}{text}", said | rest | {self._verbs[token]: chance})

    def _seen(self, frame: Frame) -> Vectors:
        if (features := self._features.get(frame.time)) is None:
            picture = frame.load()
            is_halved = picture.width > WIDE * picture.height and not frame.is_keyframe
            (features,) = self._model.features([picture], WIDE_CELLS if is_halved else None)
            with self._lock:
                self._features = dict([*self._features.items(), (frame.time, features)][-FRAMES_KEPT:])
        return features

    @cached_property
    def _verbs(self) -> dict[int, str]:
        words = {k: text[1:] for k, text in enumerate(self._model.vocabulary) if re.fullmatch(r" [a-z]+ing", text)}
        return {token: word for token, word in words.items() if word not in NOT_ACTIONS and simple_present(word, False)}

    def _likely_verbs(
        self, state: State, context: Context, usual: frozenset[str], doubt: float
    ) -> list[tuple[int, float]]:
        """Each with its chance among those weighed, by the two models together."""
        own = sorted(self._verbs, key=lambda token: -state.log_probs[token])[:VERBS_WEIGHED]
        tokens = list(dict.fromkeys([*own, *(token for token, word in self._verbs.items() if word in ACTIONS)]))
        scores = state.log_probs[tokens] + [SIGLIP_WEIGHT * context.verb_fit(self._verbs[token]) for token in tokens]
        in_hand = any(map(can_be_held, context.things))
        scores += [KNOWN_BONUS * (self._verbs[token] == "holding" and in_hand) for token in tokens]
        scores -= [doubt * (self._verbs[token] not in usual) for token in tokens]
        scores -= [UNUSUAL * _needs_unseen_tool(self._verbs[token], context.things) for token in tokens]
        chances = np.exp(scores - np.logaddexp.reduce(scores))
        best = np.argsort(-chances, kind="stable")[:VERBS_TRIED]
        return [(tokens[k], float(chances[k])) for k in best if chances[k] >= MIN_VERB_CHANCE]

    def _go_on(
        self, state: State, known: Sequence[int], most: int, stops: Sequence[int] | set[int] = ()
    ) -> tuple[dict[str, float], str, State]:
        """Greedy decoding, to the end of a clause. Returns each word's chance, the text, and the state after it."""
        chances: list[float] = []
        text = ""
        for _ in range(2 * most):
            log_probs = state.log_probs.copy()
            log_probs[list(known)] += KNOWN_BONUS
            token = int(log_probs.argmax())
            piece, chance = self._model.vocabulary[token], float(np.exp(state.log_probs[token]))
            last = text.rpartition(" ")[2]
            is_after_noun = last not in FUNCTION_WORDS and parts_of_speech(last) & {"NOUN", "ADJ"} == {"NOUN"}
            is_participle = (token in self._verbs and piece != " building") or re.fullmatch(r" \w{3,}ed", piece)
            is_over = token in stops or bool(is_after_noun and is_participle)
            if piece.startswith(" ") and ((is_over and chances) or piece[1:] in HEDGES or len(chances) == most):
                text += "." * is_over
                break
            if piece.startswith(" "):
                chances.append(chance)
            elif chances and re.fullmatch(r"[a-z]+|-|'s", piece):
                chances[-1] *= chance
            elif piece != "," or "ADJ" not in parts_of_speech(last):
                text += "."
                break
            text += piece
            state = self._model.extend(state, [token])
        return dict(zip(re.sub(r"[,.]", "", text).split(), chances, strict=True)), text, state


def _subject(people: Sequence[Present], creature: str | None) -> str | None:
    nouns = [each.noun for each in people[:2]] or [creature or ""]
    if len(nouns) == 2:
        return f"Two {PAIRS[nouns[0]]} are" if nouns[0] == nouns[1] else f"A {nouns[0]} and a {nouns[1]} are"
    return nouns[0] and f"{article_for(nouns[0]).capitalize()} {nouns[0]} is"


def _is_of_people(subject: str) -> bool:
    return not SEXES.keys().isdisjoint(subject.split())


def _needs_unseen_tool(participle: str, things: Sequence[str]) -> bool:
    """To say that someone skis or drums is to say that there are skis, or a drum."""
    tool = simple_present(participle, True) or ""
    return tool not in things and (tool.endswith("board") or wordnet.share_of_uses(tool, "instrumentation") >= 0.5)
