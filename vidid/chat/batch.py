"""A folder of requests and answers in OpenAI's batch format. No file in it is ever written over."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any, NoReturn

import msgspec

from vidid.atomic import write_whole
from vidid.chat.backend import Choice, DeferredChat, Kept, Prompt, Reply
from vidid.chat.completions import read_reply, request_body
from vidid.errors import DescriberError, Pending, UsageError

FILE_BYTES = 95_000_000
"""OpenAI takes files of 200 MB, and some other providers of 100 MB."""


class _Posted(msgspec.Struct):
    custom_id: str


class _Response(msgspec.Struct):
    body: Any = None


class _Answered(msgspec.Struct):
    custom_id: str
    response: _Response | None = None
    error: Any = None


class BatchFolder(DeferredChat):
    def __init__(self, choice: Choice) -> None:
        folder = choice.describer.removeprefix("batch:")
        if not folder:
            raise UsageError("batch: needs a folder, as in --describer batch:requests")
        self._folder = Path(folder).expanduser()
        self._label = choice.label
        self._model = choice.model or "default"
        self.name = f"The model that answered {self._folder}"
        self.advice = f"To ask again, delete the answers files there that begin with {self._label}."

    def identity(self, kept: Kept, may_contact: bool) -> str:
        """A folder of another name may have another model behind it. One that has only moved has not."""
        return f"batch {self._folder.resolve().name} {self._model}"

    def received(self) -> dict[str, Reply]:
        replies: dict[str, Reply] = {}
        for path in self._files("answers"):
            for custom_id, reply in _read_answers(path):
                if custom_id not in replies or reply.ending != "error":
                    replies[custom_id] = reply
        return replies

    def post(self, round_name: str, prompts: Mapping[str, Callable[[], Prompt]]) -> NoReturn:
        received = self.received()
        unposted = set(prompts)
        to_answer = []
        for path in self._files("requests"):
            posted = _read_ids(path, unless_any_in=received)
            if posted & unposted:
                to_answer.append(path)
                unposted -= posted
        lines = (self._line(custom_id, draw()) for custom_id, draw in prompts.items() if custom_id in unposted)
        to_answer += [self._write(round_name, content) for content in _in_files(lines)]
        steps = [f"Answer {path}, and put the answers in {_answers_to(path)}." for path in to_answer]
        raise Pending(" ".join([*steps, "Then run the same command again."]))

    def _files(self, kind: str) -> list[Path]:
        """By the fingerprint at the label's end, since the video may be renamed while they wait."""
        name = re.compile(rf"(.*-)?{re.escape(self._label.rpartition('-')[2])}\.[^.]+(\.\d+)?\.{kind}\.jsonl")
        return sorted(path for path in self._folder.glob("*.jsonl") if name.fullmatch(path.name) and path.is_file())

    def _line(self, custom_id: str, prompt: Prompt) -> bytes:
        """With no temperature or max_tokens: some models refuse them, and that would be known only a day later."""
        body = request_body(prompt, self._model)
        line = {"custom_id": custom_id, "method": "POST", "url": "/v1/chat/completions", "body": body}
        return msgspec.json.encode(line) + b"\n"

    def _write(self, round_name: str, content: bytes) -> Path:
        for number in count(1):
            stem = round_name if number == 1 else f"{round_name}.{number}"
            path = self._folder / f"{self._label}.{stem}.requests.jsonl"
            if not (path.exists() or path.is_symlink() or _answers_to(path).exists()):
                break
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            write_whole(path, content)
        except OSError as error:
            raise DescriberError(f"{path}: cannot be written ({error.strerror}). Name another folder.") from error
        return path


def _answers_to(requests: Path) -> Path:
    return requests.with_name(requests.name.removesuffix("requests.jsonl") + "answers.jsonl")


def _in_files(lines: Iterable[bytes]) -> Iterator[bytes]:
    content = bytearray()
    for line in lines:
        if content and len(content) + len(line) > FILE_BYTES:
            yield bytes(content)
            content.clear()
        content += line
    if content:
        yield bytes(content)


def _read_ids(path: Path, unless_any_in: Mapping[str, Reply]) -> set[str]:
    """The requests that a file still waits for: none if it has been answered, even in part, or is not ours."""
    ids = set()
    with path.open("rb") as file:
        for line in file:
            try:
                custom_id = msgspec.json.decode(line, type=_Posted).custom_id
            except (msgspec.DecodeError, ValueError):
                return set()
            if custom_id in unless_any_in:
                return set()
            ids.add(custom_id)
    return ids


def _read_answers(path: Path) -> Iterator[tuple[str, Reply]]:
    for number, line in enumerate(path.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines(), 1):
        if not line.strip():
            continue
        try:
            answered = msgspec.json.decode(line, type=_Answered)
            if not (answered.response or answered.error):
                raise ValueError("it has no response and no error")
        except (msgspec.DecodeError, ValueError) as error:
            raise DescriberError(f"{path}, line {number}: not a batch answer ({error}). Mend or delete it.") from error
        body = answered.response and answered.response.body
        yield answered.custom_id, read_reply(answered.error or body)
