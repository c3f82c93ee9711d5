"""Getting a round of requests answered, and paying for no answer twice."""

from collections import Counter, deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from functools import partial
from threading import Event, Thread
from typing import Any

from vidid.chat import eye_test
from vidid.chat.backend import Chat, DeferredChat, Kept, LiveChat, Prompt, Reply
from vidid.chat.question import Question
from vidid.chat.requests import Answer, Request
from vidid.errors import DescriberError
from vidid.progress import Reporter

WAKE_SECONDS = 0.2
"""On Windows, Ctrl-C does not end a wait that has no limit."""


@dataclass
class Usage:
    requests: int = 0
    tokens_in: int = 0
    tokens_out: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.requests + other.requests, self.tokens_in + other.tokens_in, self.tokens_out + other.tokens_out
        )

    def __str__(self) -> str:
        noun = "request" if self.requests == 1 else "requests"
        return f"{self.requests:,} {noun}, {self.tokens_in:,} tokens in and {self.tokens_out:,} out"


@dataclass(frozen=True)
class Forecast:
    """What would be sent."""

    requests: int = 0
    pictures: int = 0
    is_exact: bool = True

    def __add__(self, other: "Forecast") -> "Forecast":
        return Forecast(
            self.requests + other.requests, self.pictures + other.pictures, self.is_exact and other.is_exact
        )

    def __str__(self) -> str:
        noun = "request" if self.requests == 1 else "requests"
        return f"{'' if self.is_exact else 'about '}{self.requests:,} {noun} with {self.pictures:,} pictures"


class Asker:
    """`kept`, `warn`, and a request's `draw` and `fault` are called only from the caller's thread."""

    def __init__(self, chat: Chat, kept: Kept, reporter: Reporter, warn: Callable[[str], None]) -> None:
        self.usage = Usage()
        self.chat = chat
        self._kept = kept
        self._reporter = reporter
        self._warn = warn
        self._warned: set[str] = set()

    def ask(
        self, round_name: str, title: str, requests: Sequence[Request[Answer]], is_essential: bool = True
    ) -> list[Answer | None]:
        """The answers in order, with None and a warning for each that is lost. An essential round needs one."""
        if not requests:
            return []
        identity = self.chat.identity(self._kept, may_contact=True)
        questions = [Question(request, identity, self._kept) for request in requests]
        if still_open := [question for question in questions if question.is_open]:
            eye = Question(eye_test.REQUEST, identity, self._kept)
            if isinstance(self.chat, LiveChat):
                self._ask_live(self.chat, title, eye, still_open)
            elif isinstance(self.chat, DeferredChat):
                self._ask_deferred(self.chat, round_name, title, eye, still_open)
        self._report_faults(questions, is_essential)
        return [question.answer for question in questions]

    def test_eyes(self) -> None:
        """The eye test alone, taken anew. It raises as `ask` would."""
        eye = Question(eye_test.REQUEST, self.chat.identity(self._kept, may_contact=True), {})
        if isinstance(self.chat, LiveChat):
            self._take_eye_test(self.chat, eye)
        elif isinstance(self.chat, DeferredChat):
            self._ask_deferred(self.chat, eye_test.REQUEST.name, "Writing the eye test", eye, [])

    def unanswered(self, requests: Sequence[Request[Answer]]) -> list[Request[Answer]]:
        """Those that `ask` would send. It contacts nothing and keeps nothing."""
        identity = self.chat.identity(self._kept, may_contact=False)
        questions = [Question(request, identity, self._kept) for request in requests]
        if isinstance(self.chat, DeferredChat):
            received = self.chat.received()
            for question in questions:
                _take_received(question, received)
        return [question.request for question in questions if question.is_open]

    def forecast(self, requests: Sequence[Request[Answer]]) -> Forecast:
        left = self.unanswered(requests)
        return Forecast(len(left), sum(not isinstance(part, str) for request in left for part in request.parts))

    def _ask_live(self, chat: LiveChat, title: str, eye: Question[Any], questions: Sequence[Question[Any]]) -> None:
        if eye.is_open and not chat.has_passed_eye_test:
            self._take_eye_test(chat, eye)
        self._send(chat, title, questions, keep=True)

    def _take_eye_test(self, chat: LiveChat, eye: Question[Any]) -> None:
        self._send(chat, "Testing the describer's eyes", [eye], keep=False)
        self._pass_eye_test(eye)

    def _send(self, chat: LiveChat, title: str, questions: Sequence[Question[Any]], keep: bool) -> None:
        """Only the requests that are on their way have their pictures in memory."""
        waiting = deque(questions)
        running: dict[Future[Reply], tuple[Question[Any], Prompt]] = {}
        abandoned = Event()

        def start(question: Question[Any], prompt: Prompt) -> None:
            call = partial(chat.reply, question.with_correction(prompt), abandoned)
            running[_started(call, in_thread=chat.at_once > 1)] = question, prompt

        try:
            with self._reporter.task(title, len(questions)) as advance:
                while waiting or running:
                    if waiting and len(running) < chat.at_once:
                        question = waiting.popleft()
                        start(question, question.draw())
                    has_room = waiting and len(running) < chat.at_once
                    for future in wait(running, 0 if has_room else WAKE_SECONDS, FIRST_COMPLETED).done:
                        question, prompt = running.pop(future)
                        reply = future.result()
                        question.take(reply)
                        self._count(reply)
                        if reply.ending == "error":  # the backend has tried enough, and a later run may do better
                            continue
                        if keep:
                            question.keep()
                        if question.is_open:
                            start(question, prompt)
                    advance(len(questions) - len(waiting) - len(running))
        finally:
            abandoned.set()

    def _ask_deferred(
        self, chat: DeferredChat, round_name: str, title: str, eye: Question[Any], questions: Sequence[Question[Any]]
    ) -> None:
        """The eye test travels with the round, and none of the round is kept until it has been passed."""
        received = chat.received()
        if eye.is_open:
            for reply in _take_received(eye, received):
                self._count(reply)
            if not eye.is_open:
                self._pass_eye_test(eye)
        for question in questions:
            replies = _take_received(question, received)
            if replies and not eye.is_open:
                question.keep()
                for reply in replies:
                    self._count(reply)
        if still_open := [question for question in (eye, *questions) if question.is_open]:
            with self._reporter.task(title):
                chat.post(round_name, {question.next_id: partial(_next_prompt, question) for question in still_open})

    def _pass_eye_test(self, eye: Question[eye_test.Sight]) -> None:
        if eye.replies[-1].ending == "error":
            raise self._failure(f"could not take the eye test: {eye.fault}")
        mistakes = eye_test.mistakes(eye.answer) if eye.answer else eye.fault
        if mistakes:
            raise self._failure(f"failed the eye test: {mistakes}. {eye_test.ADVICE}")
        eye.keep()

    def _report_faults(self, questions: Sequence[Question[Any]], is_essential: bool) -> None:
        failed = [question for question in questions if question.answer is None]
        if is_essential and len(failed) == len(questions):
            for question in failed:
                question.forget()  # or the round would go on failing once its cause was mended
            commonest, _ = Counter(question.fault for question in failed).most_common(1)[0]
            raise self._failure(f"gave no usable answer: {commonest}")
        for question in failed:
            self._warn(f"{question.request.about}: no usable answer from the describer: {question.fault}")

    def _count(self, reply: Reply) -> None:
        self.usage.requests += 1
        self.usage.tokens_in += reply.tokens_in
        self.usage.tokens_out += reply.tokens_out
        if reply.warning and reply.warning not in self._warned:
            self._warned.add(reply.warning)
            self._warn(reply.warning)

    def _failure(self, what: str) -> DescriberError:
        return DescriberError(f"{self.chat.name} {what.rstrip('.')}. {self.chat.advice}".strip())


def _take_received(question: Question[Any], received: Mapping[str, Reply]) -> list[Reply]:
    """Returns the replies that are new to it."""
    known = len(question.replies)
    while question.is_open and question.next_id in received:
        question.take(received[question.next_id])
    return question.replies[known:]


def _next_prompt(question: Question[Any]) -> Prompt:
    return question.with_correction(question.draw())


def _started(call: Callable[[], Reply], in_thread: bool) -> Future[Reply]:
    """The thread is a daemon: those of a pool would hold up Ctrl-C until the server had answered."""
    future: Future[Reply] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    if in_thread:
        Thread(target=run, daemon=True).start()
    else:
        run()
    return future
