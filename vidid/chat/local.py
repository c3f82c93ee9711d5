"""Qwen3-VL in this process, through our own ONNX graphs."""

from functools import cached_property
from threading import Event

from vidid.chat.backend import Choice, Kept, LiveChat, Prompt, Reply
from vidid.chat.dialect import SCALES, scaled
from vidid.chat.portion import FULL, LEAN, Portion
from vidid.chat.sizes import SIZES
from vidid.chat.trials import last_trial
from vidid.models.answering import Answerer
from vidid.models.registry import QWEN
from vidid.settings import THROUGH_ONNX


class Local(LiveChat):
    def __init__(self, choice: Choice) -> None:
        self.name = choice.describer.removeprefix(THROUGH_ONNX)
        self._describer = choice.describer
        self._models = choice.models

    @property
    def device(self) -> str:
        return self._models.device

    @property
    def portion(self) -> Portion:
        return LEAN if self.device == "cpu" or self.name == SIZES[-1].checkpoint else FULL

    @property
    def at_once(self) -> int:
        return self._answerer.model.rows

    @property
    def has_passed_eye_test(self) -> bool:
        export = QWEN.export(self._describer, self.device)
        trial = export and last_trial(export)
        return bool(trial and not trial.failure)

    def identity(self, kept: Kept, may_contact: bool) -> str:
        return self._describer

    def reply(self, prompt: Prompt, abandoned: Event) -> Reply:
        model, room = self._answerer.model, self._answerer.room
        for scale in SCALES:
            pieces = model.pieces(prompt.system, scaled(prompt, scale).parts)
            if (length := sum(map(model.length, pieces))) <= room:
                answer = self._answerer.answer(pieces, prompt.schema, abandoned)
                return Reply(answer.text, "whole" if answer.is_finished else "cut", length, len(answer.tokens))
        return Reply(f"the request has {length:,} tokens, and there is room for {room:,}. Shorten any --brief", "error")

    @cached_property
    def _answerer(self) -> Answerer:
        return self._models.open(QWEN, self._describer)
