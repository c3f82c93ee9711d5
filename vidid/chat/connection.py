"""HTTP to the one server that the user named, with patience for faults that pass."""

import os
import re
from functools import cached_property
from threading import Event
from typing import Any
from urllib.parse import urlsplit

import httpx2
import openai

from vidid.errors import DescriberError, UsageError

TIMEOUT = httpx2.Timeout(600, connect=5)
"""Seconds. A local server may be loading its model."""
BUSY_WAITS = (1.0, 4.0, 15.0, 45.0)
"""Seconds before each new try at a server that is busy or failing. Together they outlast a limit by the minute."""
UNREACHABLE_WAITS = (0.5, 2.0)
TIMEOUT_WAITS = (1.0,)
LONGEST_RETRY_AFTER = 120.0
"""Seconds. A server that asks for more has a limit by the hour or the day, which is not waited for."""
BUSY = {408, 409, 429, *range(500, 600)}
THIS_MACHINE = re.compile(r"localhost|127(\.\d+){3}|0\.0\.0\.0|::1")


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
        """The last response, whatever its status. Raises TimeoutError if the server is there and stays silent."""
        busy_waits = iter(BUSY_WAITS)
        unreachable_waits = iter(UNREACHABLE_WAITS)
        timeout_waits = iter(TIMEOUT_WAITS)
        while not abandoned.is_set():
            try:
                if body is None:
                    return self._client.get(path, cast_to=httpx2.Response)
                return self._client.post(path, body=body, cast_to=httpx2.Response)
            except openai.APIStatusError as error:
                seconds = _seconds_to_wait(error.response, next(busy_waits, None))
                if seconds is None:
                    return error.response
            except openai.APIConnectionError as error:
                if isinstance(error.__cause__, httpx2.ReadTimeout):
                    if (seconds := next(timeout_waits, None)) is None:
                        raise TimeoutError from error
                elif (seconds := next(unreachable_waits, None)) is None:
                    raise DescriberError(f"{self.base} cannot be reached. Is the server running?") from error
            abandoned.wait(seconds)
        raise TimeoutError

    @cached_property
    def _client(self) -> openai.OpenAI:
        """Pictures go to the server named and no further: no redirect is followed, and no proxy to this machine."""
        http = httpx2.Client(
            follow_redirects=False,
            trust_env=not THIS_MACHINE.fullmatch(self._host),
            event_hooks={"request": [_put_our_headers]},
        )
        return openai.OpenAI(base_url=self.base, api_key="none", http_client=http, timeout=TIMEOUT, max_retries=0)


def _put_our_headers(request: httpx2.Request) -> None:
    """In place of the client's, which hold what it found in OPENAI_* variables. Those are for one server only."""
    request.headers.clear()
    request.headers["Host"] = request.url.netloc.decode()
    request.headers["User-Agent"] = "vidid"
    request.headers["Authorization"] = f"Bearer {os.environ.get('VIDID_API_KEY', '').strip() or 'none'}"
    if request.content:
        request.headers["Content-Type"] = "application/json"
        request.headers["Content-Length"] = str(len(request.content))


def _seconds_to_wait(response: httpx2.Response, by_default: float | None) -> float | None:
    """None if there is to be no new try."""
    if by_default is None or response.status_code not in BUSY or "insufficient_quota" in response.text:
        return None
    try:
        seconds = float(response.headers["Retry-After"])
    except (KeyError, ValueError):
        return by_default
    return seconds if seconds <= LONGEST_RETRY_AFTER else None
