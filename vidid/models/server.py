"""A describer behind an OpenAI-compatible chat API."""

import base64
import io
import os
from collections.abc import Sequence
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

import msgspec
import requests
from PIL import Image
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from vidid.errors import ModelError, UsageError


class _Retry(Retry):
    def parse_retry_after(self, retry_after: str) -> float:
        """Some servers give a fraction of a second, which HTTP does not allow."""
        return super().parse_retry_after(retry_after.partition(".")[0])


RETRY = _Retry(
    total=4,
    allowed_methods=None,
    status_forcelist=[408, 409, 429, *range(500, 600)],
    backoff_factor=0.5,
    raise_on_status=False,
)
"""Of a lost connection, a time-out or an overloaded server. It heeds Retry-After."""
TIMEOUT = (5, 600)
"""Seconds to connect, and to answer. A local server may be loading its model."""
MAX_TOKENS = 4096
"""A line needs forty, but a model that reasons first counts its reasoning too."""

Reply = TypeVar("Reply")


class _Refused(ModelError):
    complaint = ""


class _Message(msgspec.Struct):
    content: str | None = None


class _Choice(msgspec.Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]


class _Listed(msgspec.Struct):
    id: str


class _Models(msgspec.Struct):
    data: list[_Listed] | None = None


class Server:
    def __init__(self, url: str, model: str | None) -> None:
        self._url, parts = url, urlsplit(url)
        self._base = (
            f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/chat/completions') or '/v1'}"
        )
        self._http = requests.Session()
        self._http.mount(self._base, HTTPAdapter(max_retries=RETRY))
        self._http.trust_env = parts.hostname not in {"localhost", "127.0.0.1", "::1"}  # no proxy to reach this machine
        self._http.auth = _with_key  # which also keeps any password in .netrc from being sent
        self._limits, self._takes_several = {"max_tokens": MAX_TOKENS, "temperature": 0}, True
        self._model = model or self._only_model()

    def ask(self, pictures: Sequence[Image.Image], question: str) -> str:
        """What a server refuses (our limits, or several pictures at once) is not sent to it again."""
        shown = pictures if self._takes_several else pictures[len(pictures) // 2 :][:1]
        content = [*map(_encoded, shown), {"type": "text", "text": question}]
        body = {"model": self._model, "messages": [{"role": "user", "content": content}]}
        try:
            choice = self._request("chat/completions", _Completion, body | self._limits).choices[0]
        except _Refused as error:
            if any(name in error.complaint for name in self._limits):
                self._limits = {}
            elif len(shown) > 1 and "image" in error.complaint:
                self._takes_several = False
            else:
                raise
            return self.ask(pictures, question)
        answer = (choice.message.content or "").rpartition("</think>")[2].partition("<think>")[0].strip()
        if not answer and choice.finish_reason == "length":
            raise ModelError(f"{self._url}: {self._model} was still reasoning after {MAX_TOKENS} tokens. Use another.")
        return answer

    def _only_model(self) -> str:
        names = [each.id for each in self._request("models", _Models).data or ()]
        if len(names) != 1:
            raise UsageError(f"{self._url}: name a model with --describer-model. It has: {', '.join(names) or 'none'}.")
        return names[0]

    def _request(self, path: str, reply: type[Reply], body: dict[str, Any] | None = None) -> Reply:
        """Pictures go to the server named and no further, so no redirect is followed."""
        try:
            response = self._http.request(
                "POST" if body else "GET", f"{self._base}/{path}", json=body, timeout=TIMEOUT, allow_redirects=False
            )
        except requests.RequestException as error:
            raise ModelError(f"{self._url}: cannot be reached, or timed out. Is the server running?") from error
        if response.status_code != 200:
            advice = {401: "Put its key in VIDID_API_KEY.", 404: "Check the URL and --describer-model."}
            message = f"{self._url}: answered {response.status_code} ({_complaint(response)[:200]})."
            refusal = _Refused(f"{message} {advice.get(response.status_code, '')}".strip())
            refusal.complaint = _complaint(response).lower() if response.status_code == 400 else ""
            raise refusal
        try:
            return msgspec.json.decode(response.content, type=reply)
        except msgspec.DecodeError as error:
            raise ModelError(f"{self._url}: its answer is not that of an OpenAI-compatible server") from error


def _encoded(picture: Image.Image) -> dict[str, Any]:
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=90)
    return {
        "type": "image_url",
        "image_url": {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"},
    }


def _with_key(request: requests.PreparedRequest) -> requests.PreparedRequest:
    """Not OPENAI_API_KEY, which is for one server only."""
    request.headers["Authorization"] = f"Bearer {os.environ.get('VIDID_API_KEY') or 'none'}"
    return request


def _complaint(response: requests.Response) -> str:
    try:
        return str(response.json()["error"]["message"])
    except (ValueError, KeyError, TypeError):
        return response.text
