"""Reading a batch of equally long sequences, a few tokens at a time. The cache stays on the device."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vidid.models.runtime import Cache, Session


class Sequences:
    def __init__(self, decoder: Session, rows: int, most_tokens: int, fixed: Mapping[str, Any] | None = None) -> None:
        """`fixed` are the inputs that are the same at every step."""
        self._decoder, self._rows, self._fixed = decoder, rows, dict(fixed or {})
        self._cache, self.length = Cache(decoder, rows, most_tokens), 0

    def read(self, new: NDArray[Any], output: str) -> NDArray[Any]:
        """That output of the decoder, after each row's new tokens or embeddings."""
        self.length += new.shape[1]
        feed = {
            "new": new,
            "last_position": np.full(self._rows, self.length - 1, np.int32),
            "total_length": np.array(self.length, np.int32),
        }
        return self._decoder.run_cached(feed | self._fixed, self._cache, range(self._rows), output)

    def likeliest(
        self,
        prompts: NDArray[Any],
        count: int,
        is_end: Callable[[int], bool],
        embed: Callable[[NDArray[np.int64]], NDArray[Any]] = lambda tokens: tokens,
    ) -> list[list[int]]:
        """For each prompt, the tokens before the first that is an end. With `count` of them, it has not ended."""
        answers: list[list[int]] = [[] for _ in prompts]
        going, new = set(range(len(prompts))), prompts
        for _ in range(count):
            tokens = self.read(new, "token")
            if not (going := {row for row in going if not is_end(int(tokens[row]))}):
                break
            for row in going:
                answers[row].append(int(tokens[row]))
            new = embed(tokens[:, None])
        return answers
