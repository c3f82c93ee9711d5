"""B³ (Bagga and Baldwin, 1998), for mentions and for faces."""

from collections import Counter
from collections.abc import Hashable, Mapping

Chains = Mapping[Hashable, Hashable]
"""Each item's group."""


def shared_counts(key: Chains, response: Chains) -> Counter[tuple[Hashable, Hashable]]:
    """How many items each true group has in common with each group that was found."""
    return Counter((group, response[item]) for item, group in key.items() if item in response)


def b_cubed(key: Chains, response: Chains) -> tuple[float, float]:
    """Recall and precision, in 0..1. An item that only one side has scores nothing on that side."""
    shared, true, found = shared_counts(key, response), Counter(key.values()), Counter(response.values())
    recalled = sum(count**2 / true[group] for (group, _), count in shared.items())
    right = sum(count**2 / found[group] for (_, group), count in shared.items())
    return recalled / max(1, len(key)), right / max(1, len(response))
