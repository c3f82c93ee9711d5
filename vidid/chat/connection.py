"""HTTP to the one server that the user named, with patience for faults that pass."""

import os
import re
from collections.abc import Sequence
from functools import cache, cached_property
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from vidid.errors import DescriberError, UsageError

TIMEOUT = httpx2.Timeout(600, connect=5)
"""Seconds. A local server may be loading its model."""
OVERLOAD_WAITS = (1.0, 4.0, 15.0, 45.0)
"""Seconds before each new try. Together they outlast a limit by the minute, or the loading of a model."""
ERROR_WAITS = (0.5, 1.0, 2.0, 4.0)
CONNECTION_WAITS = (0.5, 2.0)
TIMEOUT_WAITS = (1.0,)
LONGEST_RETRY_AFTER = 120.0
"""Seconds. A server that asks for more has a limit by the hour or the day, which is not waited for."""
BUSY = {408, 409, 429, *range(500, 600)}
THIS_MACHINE = re.compile(r"localhost|127(\.\d+){3}|0\.0\.0\.0|::1")


class NoResponse(Exception):
    """The server is there, and left one request unanswered."""


class Connection:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
            self.base = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}"
            self._host = httpx2.URL(self.base).host
        except (ValueError, httpx2.InvalidURL) as error:
            raise UsageError(f"{url}: not a valid URL ({error}).") from error

    def send(self, path: str, body: dict[str, Any] | None, abandoned: Event) -> httpx2.Response:
        """The last response, whatever its status."""
        tries = 0
        while not abandoned.is_set():
            try:
                if body is None:
                    return self._client.get(path, cast_to=httpx2.Response)
                return self._client.post(path, body=body, cast_to=httpx2.Response)
            except openai.APIStatusError as error:
                waits = _waits_after(error.response)
                if tries >= len(waits):
                    return error.response
            except openai.APIConnectionError as error:
                timed_out = isinstance(error.__cause__, httpx2.ReadTimeout)
                waits = TIMEOUT_WAITS if timed_out else CONNECTION_WAITS
                if tries >= len(waits):
                    raise self._failure(error.__cause__) from error
            abandoned.wait(waits[tries])
            tries += 1
        raise NoResponse("was not waited for")

    def _failure(self, cause: BaseException | None) -> Exception:
        if isinstance(cause, httpx2.ReadTimeout):
            return NoResponse("timed out (if it is slow, set VIDID_REQUESTS=1)")
        if isinstance(cause, httpx2.ReadError | httpx2.WriteError | httpx2.RemoteProtocolError):
            return NoResponse("dropped the connection")
        return DescriberError(f"{self.base} cannot be reached ({cause}). Is the server running?")

    @cached_property
    def _client(self) -> openai.OpenAI:
        http = _http(may_use_proxy=not THIS_MACHINE.fullmatch(self._host))
        return openai.OpenAI(base_url=self.base, api_key="none", http_client=http, timeout=TIMEOUT, max_retries=0)


@cache
def _http(may_use_proxy: bool) -> httpx2.Client:
    """Pictures go to the server named and no further, so no redirect is followed."""
    return httpx2.Client(follow_redirects=False, trust_env=may_use_proxy, event_hooks={"request": [_put_our_headers]})


def _put_our_headers(request: httpx2.Request) -> None:
    """In place of the client's, which hold what it found in OPENAI_* variables. Those are for one server only."""
    request.headers.clear()
    request.headers["Host"] = request.url.netloc.decode()
    request.headers["User-Agent"] = "vidid"
    request.headers["Authorization"] = f"Bearer {os.environ.get('VIDID_API_KEY', '').strip() or 'none'}"
    if request.content:
        request.headers["Content-Type"] = "application/json"
        request.headers["Content-Length"] = str(len(request.content))


def _waits_after(response: httpx2.Response) -> Sequence[float]:
    if response.status_code not in BUSY or "insufficient_quota" in response.text:
        return ()
    waits = OVERLOAD_WAITS if response.status_code in {429, 503} else ERROR_WAITS
    try:
        seconds = float(response.headers["Retry-After"])
    except (KeyError, ValueError):
        return waits
    return [seconds] * len(waits) if seconds <= LONGEST_RETRY_AFTER else ()
