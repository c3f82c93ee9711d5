"""Holding a model's answer to a JSON schema, token by token."""

from pathlib import Path
from typing import Any

import numpy as np
from llguidance import LLMatcher, LLTokenizer
from numpy.typing import NDArray

from vidid.errors import ModelError


def read_vocabulary(tokenizer_file: Path, size: int, end_token: int) -> LLTokenizer:
    """`size` is that of the model's logits, which may have more places than there are tokens."""
    return LLTokenizer(tokenizer_file.read_text("utf-8"), size, end_token, LLTokenizer.json_slices())


class Guide:
    """One answer. Its spacing is fixed, so the names of fields and all punctuation between them need no choosing."""

    def __init__(self, vocabulary: LLTokenizer, schema: dict[str, Any]) -> None:
        grammar = LLMatcher.grammar_from_json_schema(
            schema, overrides={"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        )
        self._vocabulary = vocabulary
        self._matcher = LLMatcher(vocabulary, grammar, log_level=0)
        self.tokens: list[int] = []

    @property
    def is_finished(self) -> bool:
        return self._matcher.is_stopped()

    @property
    def text(self) -> str:
        return self._vocabulary.decode_str(self.tokens)

    def extend(self, logits: NDArray[np.float32]) -> list[int]:
        """Add the likeliest token that the schema allows, and those that must follow it. Returns them."""
        allowed = np.flatnonzero(np.frombuffer(self._matcher.compute_logit_bias(), np.uint8))
        chosen = int(allowed[logits[allowed].argmax()])
        self._matcher.consume_token(chosen)
        forced = self._matcher.compute_ff_tokens()
        self._matcher.consume_tokens(forced)
        if self._matcher.is_error():
            raise ModelError(f"an answer cannot be held to its schema ({self._matcher.get_error().splitlines()[0]})")
        self.tokens += [chosen, *forced]
        return [chosen, *forced]
