"""A model behind an OpenAI-compatible server."""

import os
import re
from threading import Event
from typing import Any

import httpx2
import msgspec
from msgspec.structs import replace

from vidid.chat.backend import Choice, Kept, LiveChat, Prompt, Reply
from vidid.chat.completions import complaint, read_reply
from vidid.chat.connection import BUSY, Connection, NoResponse
from vidid.chat.dialect import MAX_TOKENS, SCALES, TOO_LONG, Dialect, scaled
from vidid.errors import DescriberError, UsageError

AT_ONCE = 4
LOST_IN_A_ROW = 6
"""So many requests that end in a time-out, 429 or 5xx, with no answer between them, mean that the server is down."""
OLLAMA_CONTEXTS = {2048, 4096}
"""Its defaults. It cuts a longer prompt to this many tokens, and does not say so."""
MORE_CONTEXT = (
    "Give the server 16384 tokens of context or more: "
    "OLLAMA_CONTEXT_LENGTH for Ollama, --ctx-size for llama.cpp, --max-model-len for vLLM."
)
WRONG_KEY = re.compile(r"(invalid|valid|incorrect).api.key|api.key.(not.valid|invalid)", re.I)


class _Listed(msgspec.Struct):
    id: str


class _Models(msgspec.Struct):
    data: list[_Listed] | None


class _TooLong(Exception):
    """The prompt does not fit the server's context."""


class Server(LiveChat):
    def __init__(self, choice: Choice) -> None:
        self._connection = Connection(choice.describer)
        self.name = self._connection.base
        self._at_once = _at_once()
        self._model = choice.model
        self._dialect = Dialect()
        self._lost = 0
        self._why_not_send: str | None = None
        if not choice.may_send:
            self._why_not_send = (
                f"The index names {self.name} as its describer, but vidid sends pictures only to a server named by "
                f"`--describer URL` or VIDID_DESCRIBER. To use this one, give `--describer {self.name}`."
            )

    @property
    def at_once(self) -> int:
        return self._at_once

    def identity(self, kept: Kept, may_contact: bool) -> str:
        """If no model is named, it is the server's only one. Where the server cannot be asked, its last known one."""
        key = f"model of {self.name}"
        if not self._model and may_contact and not self._why_not_send:
            self._model = self._only_model()
            if self._model and self._model != kept.get(key):
                kept[key] = self._model
        return f"{self.name} {self._model or kept.get(key)}"

    def reply(self, prompt: Prompt, abandoned: Event) -> Reply:
        if self._why_not_send:
            raise DescriberError(self._why_not_send)
        for scale in SCALES if prompt.pictures else SCALES[:1]:
            try:
                reply = self._complete(scaled(prompt, scale), abandoned)
            except _TooLong as error:
                cause = str(error)
                continue
            if scale < 1:
                return replace(reply, warning=f"Pictures were made smaller to fit {self.name}. {MORE_CONTEXT}")
            return reply
        return Reply(f"the request does not fit the server's context ({cause}). {MORE_CONTEXT}", "error")

    def _complete(self, prompt: Prompt, abandoned: Event) -> Reply:
        dialect = self._dialect
        try:
            response = self._connection.send("/chat/completions", dialect.body(prompt, self._model or ""), abandoned)
        except NoResponse as error:
            return self._lose(f"the server {error}")
        body = _json(response)
        reply = read_reply(body)
        if reply.ending != "error":
            self._lost = 0
            if _filled_context(reply, body):
                raise _TooLong(f"it is full at {reply.tokens_in} tokens")
            return reply
        self._stop_if_hopeless(response)
        if response.status_code != 429:
            if simpler := dialect.without(response.text, prompt):
                if self._dialect is dialect:  # or else another thread has learnt something meanwhile
                    self._dialect = simpler
                return self._complete(prompt, abandoned)
            if response.status_code == 413 or TOO_LONG.search(response.text):
                raise _TooLong(complaint(body))
        cause = f"the server {_answered(response)}"
        return self._lose(cause) if response.status_code in BUSY else Reply(cause, "error")

    def _lose(self, cause: str) -> Reply:
        self._lost += 1
        if self._lost >= LOST_IN_A_ROW:
            raise DescriberError(f"{self.name} has stopped answering: {cause}. Its answers so far are kept.")
        return Reply(cause, "error")

    def _stop_if_hopeless(self, response: httpx2.Response) -> None:
        """Raise if every other request would fail in the same way."""
        if response.status_code in {401, 403} or WRONG_KEY.search(response.text):
            advice = "Put its key in VIDID_API_KEY."
        elif response.status_code == 402 or "insufficient_quota" in response.text:
            advice = "Check the account's credit."
        elif response.status_code in {404, 405}:
            advice = "Check the URL and --describer-model."
        elif 300 <= response.status_code < 400:
            advice = "No redirect is followed: name the server itself."
        elif response.is_success and not isinstance(_json(response), dict):
            advice = "That is not the answer of an OpenAI-compatible server."
        else:
            return
        raise DescriberError(f"{self.name} {_answered(response)}. {advice}")

    def _only_model(self) -> str | None:
        """None if the server is off, which matters only once there is something to send."""
        try:
            response = self._connection.send("/models", None, Event())
        except NoResponse as error:
            raise DescriberError(f"{self.name} {error}. Is it an OpenAI-compatible server?") from error
        except DescriberError as error:
            self._why_not_send = str(error)
            return None
        try:
            names = [model.id for model in msgspec.json.decode(response.content, type=_Models).data or ()]
        except msgspec.DecodeError as error:
            self._stop_if_hopeless(response)
            raise DescriberError(f"{self.name} {_answered(response)}, which is no list of models.") from error
        if len(names) != 1:
            listed = ", ".join(names) or "none"
            raise DescriberError(f"{self.name}: name a model with --describer-model. It has: {listed}.")
        return names[0]


def _at_once() -> int:
    text = os.environ.get("VIDID_REQUESTS") or str(AT_ONCE)
    if not text.isdecimal() or int(text) < 1:
        raise UsageError(f"VIDID_REQUESTS is {text!r}. It must be a whole number, 1 or more.")
    return int(text)


def _filled_context(reply: Reply, body: Any) -> bool:
    """Whether a server that gave no error cut the prompt, or had little room left for the answer."""
    if reply.tokens_in in OLLAMA_CONTEXTS and body.get("system_fingerprint") == "fp_ollama":
        return True
    return reply.ending == "cut" and reply.tokens_out < min(reply.tokens_in, MAX_TOKENS // 2)


def _json(response: httpx2.Response) -> Any:
    try:
        return response.json()
    except ValueError:
        return response.text


def _answered(response: httpx2.Response) -> str:
    return f"answered {response.status_code} ({complaint(_json(response))})"
