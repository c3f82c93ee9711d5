"""Average-linkage clustering that takes two bytes for each pair.

SciPy and scikit-learn take eight or more, which for a long recording's 20,000 tracks is several gigabytes.
"""

from collections.abc import Callable, Sequence

import numpy as np

from vidid.vectors import Vectors

APART = 2**16 - 1
STEPS = (APART - 1) / 2
"""To a cosine distance of 1."""
BLOCK = 512


def average_linkage(
    between: Callable[[slice, slice], Vectors], count: int, distance: float, apart: Sequence[tuple[int, int]]
) -> list[int]:
    """A label for each of `count` rows, by the nearest-neighbour chain. No cluster holds a pair that is `apart`."""
    table = np.empty((count, count), np.uint16)
    for row in range(0, count, BLOCK):
        block = np.rint(between(slice(row, row + BLOCK), slice(row, None)).clip(0, 2) * STEPS).astype(np.uint16)
        block[:, :BLOCK] = np.minimum(block[:, :BLOCK], block[:, :BLOCK].T)  # the chain needs exact symmetry
        table[row : row + BLOCK, row:], table[row:, row : row + BLOCK] = block, block.T
    for first, second in apart:
        table[first, second] = table[second, first] = APART
    np.fill_diagonal(table, APART)
    sizes, parents, gone = np.ones(count, np.float32), list(range(count)), np.zeros(count, np.uint16)
    for start in range(count):
        chain: list[int] = []
        while chain or not gone[start]:
            chain = chain or [start]
            distances = table[chain[-1]] | gone
            nearest = int(distances.argmin())
            if distances[nearest] >= min(APART, distance * STEPS):  # a mean of others is no nearer, so it is finished
                gone[chain.pop()] = APART
            elif chain[1:] and distances[chain[-2]] == distances[nearest]:
                kept, other = sorted((chain.pop(), chain.pop()))
                mean = (sizes[kept] * table[kept] + sizes[other] * table[other]) / (sizes[kept] + sizes[other])
                table[kept] = table[:, kept] = np.where(
                    np.maximum(table[kept], table[other]) == APART, APART, np.rint(mean)
                )
                sizes[kept] += sizes[other]
                parents[other], gone[other] = kept, APART
            else:
                chain.append(nearest)
    for row in range(count):
        parents[row] = parents[parents[row]]
    return parents
