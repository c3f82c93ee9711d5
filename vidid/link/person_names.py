"""Which of the index's people each name belongs to, through the same kind of field as the animals.

There is a node for each name and person. Its bias is the evidence of the name's uses, and its edges say that
a name has one bearer and a person one name. Every node may be off: the bearer may never be seen.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from msgspec.structs import replace
from scipy.special import expit, logit

from vidid.intervals import Interval, overlap, touching, union
from vidid.link.mrf import METHODS, Field
from vidid.link.vocatives import Address, Addresses
from vidid.records import Mention, Person, Shot, Suggestion, Surveyed, Track, Utterance
from vidid.speech.speakers import MOVING

NAMED, LINKED, SUGGESTED = 0.9, 0.5, 0.1
"""Probabilities above which a name is used in the script, links its mentions, and is suggested."""
PRIOR_ODDS, CAST_SIZE = 0.3, 6
"""Before any evidence, and how many people a name could belong to in a typical stretch of film."""
ABSENT = 0.2
"""The chance that someone addressed, or speaking, is in neither this shot nor its neighbours."""
OFF_SCREEN = 0.7
"""The weight of everyone who is not seen, beside 1 for a face that fits perfectly."""
NEIGHBOUR, NEIGHBOUR_SECONDS = {"to": 0.55, "by": 0.1}, 4.0
"""The weight of a face that is only in the shot before or after, within this time."""
GENDER_TRUST = 0.8
MOVING_SOFTNESS = 0.25
"""How gradually the chance that a face is speaking rises with its `mouth`."""
MOUTH_SECONDS = 1.5
"""A mouth is watched for at least this long, as one word has too few sightings."""
SPEAKER_IN_VIEW = 0.75
"""The chance that one of the faces in view is the speaker's, before their mouths are looked at."""
EXCLUSION = -8.0
REPLY_SECONDS, PLAIN_SEX = 6.0, 0.25
VOICE_ODDS, NOT_SELF = {"to": 30.0, "by": 40.0}, 0.02
"""How much likelier a use is if the name is that of whoever the speaker talks with, or the speaker's own; and how
seldom anyone calls out their own name."""
ANIMAL_USES, ANIMAL_SHARE, ANIMAL_SECONDS = 2, 0.6, 10.0
"""A name that is nobody's is a creature's if it is called this often, and this share of the times near it."""


def name_people(
    addresses: Addresses,
    people: Sequence[Person],
    tracks: Sequence[Track],
    shots: Sequence[Shot],
    male: Mapping[str, float],
    method: str,
    said: Sequence[Utterance] = (),
) -> tuple[list[Person], list[Mention]]:
    """`male` is each person's log-odds of looking like a man, and `said` who says what."""
    names, ids = list(addresses.male), [person.id for person in people]
    by_shot = defaultdict(list)
    for track in tracks:
        if track.person:
            by_shot[track.shot].append(track)
    starts = [shot.start for shot in shots]
    evidence, counts = np.zeros((len(names), len(ids))), np.zeros((len(names), 1))
    standing = np.zeros(evidence.shape)  # the uses at which they may be its bearer, less those at which they call it
    suits = np.outer(list(addresses.male.values()), np.tanh([male[who] / 4 for who in ids]))
    for address in addresses.uses:
        if address.use != "of":  # someone spoken of is as often absent as not
            span = (address.mention.start, address.mention.end)
            around = shots[max(0, bisect_right(starts, span[0]) - 2) : bisect_right(starts, span[1]) + 1]
            near = [track for shot in around for track in by_shot[shot.id]]
            speaking = _speaking(address, near, ids)
            weights = _weights(address, near, ids, speaking)
            odds = ABSENT + (1 - ABSENT) * CAST_SIZE * weights / (weights.sum() + OFF_SCREEN)
            speaker, partner = _voices(address, said)
            bearer = speaker if address.use == "by" else partner
            fits = suits[names.index(address.name)]
            if address.use == "to" and _is_conversation(span, said) and (plainly := _one_of_two(weights, fits, ids)):
                speaker, bearer = None, plainly  # which is surer than a tie between a voice and a face
            says_it = np.array([who == speaker for who in ids], bool) if speaker else _may_be_speaking(speaking)
            if bearer in ids and fits[ids.index(bearer or "")] > -PLAIN_SEX:
                column = ids.index(bearer or "")  # and more if they are seen to be there
                odds[column] = VOICE_ODDS[address.use] * max(1, odds[column] / 2)
                says_it[column] = False
            if address.use == "to" and speaker in ids and weights.any():
                odds[ids.index(speaker or "")] = NOT_SELF
            is_caller = says_it & (address.use == "to")
            standing[names.index(address.name)] += np.where(is_caller, -1, odds > ABSENT)
            if weights.any() or bearer in ids:
                evidence[names.index(address.name)] += np.log(odds)
                counts[names.index(address.name)] += 1
    # Uses in one scene repeat each other's mistakes, so many count for less than their sum.
    bias = np.log(PRIOR_ODDS) + evidence * np.minimum(1, 2 / np.sqrt(counts + 1e-9)) + np.log1p(GENDER_TRUST * suits)
    bias[evidence <= np.log(ABSENT) * counts + 1e-9] = -np.inf
    bias[standing <= 0] = -np.inf
    belief = _infer(bias, method)
    return _people(people, names, belief, addresses), [
        _mention(address, ids, belief[names.index(address.name)])
        for address in addresses.uses
        if address.mention.span[1]
    ]


def _voices(address: Address, said: Sequence[Utterance]) -> tuple[str | None, str | None]:
    """The person who says it, and the one whom they talk with, if only one other voice is heard around it."""
    span = (address.mention.start, address.mention.end)
    near = [each for each in said if overlap(span, (each.start, each.end)) > -REPLY_SECONDS]
    if (
        not near
        or overlap(span, ((own := max(near, key=lambda x: overlap(span, (x.start, x.end)))).start, own.end)) <= 0
    ):
        return None, None
    others = {each.person or each.speaker for each in near if each.speaker != own.speaker} - {own.person}
    return own.person, others.pop() if len(others) == 1 else None


def _is_conversation(span: Interval, said: Sequence[Utterance]) -> bool:
    """Whether the talk that it is part of, up to a long pause on either side, has several voices."""
    talks = touching(union(((each.start, each.end) for each in said), REPLY_SECONDS), span)
    return len({each.speaker for each in said if touching(talks, (each.start, each.end))}) > 1


def _one_of_two(weights: np.ndarray, suits: np.ndarray, ids: Sequence[str]) -> str | None:
    """Where a man and a woman have the scene to themselves, the name says which of them is addressed."""
    there = sorted(np.flatnonzero(weights).tolist(), key=lambda column: suits[column])
    return ids[there[1]] if len(there) == 2 and -suits[there[0]] > PLAIN_SEX < suits[there[1]] else None


def name_creatures(mentions: Sequence[Mention], survey: Sequence[Surveyed]) -> list[Mention]:
    """`mentions` are of names. Those that no person has may be a creature's."""
    uses, owners = defaultdict(list), {}
    for mention in mentions:
        uses[mention.text.casefold()].append(mention)
    for name, own in uses.items():
        near = ({e for x in survey if abs(x.time - use.start) < ANIMAL_SECONDS for e in x.names} for use in own)
        counts = Counter(entity for seen in near for entity in sorted(seen) if entity.startswith("animal:"))
        for entity, count in counts.most_common(1):
            if count >= max(ANIMAL_USES, ANIMAL_SHARE * len(own)) and all(each.confidence < NAMED for each in own):
                owners[name] = {"entity": entity, "confidence": round(count / (len(own) + 1), 3)}
    return [replace(each, **owners.get(each.text.casefold(), {})) for each in mentions]


def _speaking(address: Address, tracks: Sequence[Track], ids: Sequence[str]) -> np.ndarray:
    """The chance that each person says it, by their mouth. NaN for those who are not in view."""
    start, end = address.mention.start, address.mention.end
    margin = max(0.0, MOUTH_SECONDS - (end - start)) / 2
    moves: dict[int, list[float]] = defaultdict(list)
    for track in (track for track in tracks if overlap((start, end), (track.start, track.end)) > 0):
        faces = (face for face in track.faces if start - margin <= face.time <= end + margin)
        moves[ids.index(track.person or "")] += [face.mouth for face in faces if face.mouth is not None]
    chances = np.full(len(ids), np.nan)
    for column, mouths in moves.items():
        lead = (np.mean(mouths) - MOVING) / MOVING_SOFTNESS if mouths else 0
        chances[column] = expit(logit(SPEAKER_IN_VIEW / len(moves)) + lead)
    return chances


def _may_be_speaking(chances: np.ndarray) -> np.ndarray:
    """Whoever is likelier to be than not, or likelier than before their mouth was looked at."""
    beforehand = SPEAKER_IN_VIEW / max(1, np.isfinite(chances).sum())
    return chances > min(0.5, beforehand + 1e-6)


def _weights(address: Address, tracks: Sequence[Track], ids: Sequence[str], speaking: np.ndarray) -> np.ndarray:
    """How well each person fits: the one addressed keeps their mouth still, and the speaker does not."""
    weights = np.zeros(len(ids))
    for track in tracks:
        if overlap((address.mention.start, address.mention.end), (track.start, track.end)) > -NEIGHBOUR_SECONDS:
            weights[ids.index(track.person or "")] = NEIGHBOUR[address.use]
    if np.isfinite(speaking).sum() > 1:  # those in view have each other to talk to
        weights[:] = 0
    fits = speaking if address.use == "by" else 1 - speaking
    return np.where(np.isnan(speaking), weights, 0.05 + 0.95 * fits)


def _infer(bias: np.ndarray, method: str) -> np.ndarray:
    """Only for the pairs that were ever seen near a use of the name."""
    rows, columns = np.nonzero(np.isfinite(bias))
    rivals = [np.flatnonzero(axis == each) for axis in (rows, columns) for each in np.unique(axis)]
    first, second = np.array([pair for nodes in rivals for pair in combinations(nodes, 2)], np.int64).reshape(-1, 2).T
    belief = np.zeros(bias.shape)
    belief[rows, columns] = METHODS[method](Field(bias[rows, columns], first, second, np.full(len(first), EXCLUSION)))
    # Without inference nothing has made the rivals share.
    return belief / np.maximum(1, np.maximum(belief.sum(axis=0), belief.sum(axis=1, keepdims=True)))


def _people(people: Sequence[Person], names: Sequence[str], belief: np.ndarray, addresses: Addresses) -> list[Person]:
    named = []
    for person, chances in zip(people, belief.T, strict=True):
        ranked = [
            Suggestion(names[k], round(float(chances[k]), 3)) for k in np.argsort(-chances) if chances[k] >= SUGGESTED
        ]
        person = replace(person, suggestions=ranked)
        if ranked and ranked[0].confidence >= NAMED:
            uses = [use for use in addresses.uses if use.name == ranked[0].name]
            # A listener learns a name by hearing it. Speaker tags count only if it is never said.
            given = next((use for use in uses if use.aloud), uses[0]).mention.end
            person = replace(
                person, name=ranked[0].name, name_source="dialogue", named_from=given, suggestions=ranked[1:]
            )
        named.append(person)
    return named


def _mention(address: Address, ids: Sequence[str], chances: np.ndarray) -> Mention:
    best = float(chances.max(initial=0))
    return replace(
        address.mention, entity=ids[int(chances.argmax())] if best >= LINKED else None, confidence=round(best, 3)
    )
