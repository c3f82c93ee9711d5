"""A describer behind an OpenAI-compatible chat API. The official client does the time-outs and retries."""

import base64
import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import openai
from PIL import Image

from vidid.errors import ModelError, UsageError

RETRIES = 4
"""Of a lost connection, a time-out, 408, 409, 429 or 5xx, backing off and heeding Retry-After."""
TIMEOUT = openai.Timeout(600, connect=5)
"""Seconds. A local server may be loading its model."""
MAX_TOKENS = 60


class Server:
    def __init__(self, url: str, model: str | None) -> None:
        self._url, parts = url, urlsplit(url)
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        # Pictures go to the server named and no further: no redirect, and no proxy to reach this machine.
        is_local = parts.hostname in {"localhost", "127.0.0.1", "::1"}
        self._client = openai.OpenAI(
            base_url=f"{parts.scheme}://{parts.netloc}{path}",
            api_key=os.environ.get("VIDID_API_KEY") or "none",  # not OPENAI_API_KEY, which is for one server only
            max_retries=RETRIES,
            timeout=TIMEOUT,
            http_client=openai.DefaultHttpxClient(follow_redirects=False, trust_env=not is_local),
        )
        self._model = model or self._only_model()

    def show(self, picture: Image.Image) -> Callable[[str], str]:
        """A function that answers a question about this picture."""
        picture.save(jpeg := io.BytesIO(), "JPEG", quality=90)
        image = {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"}

        def ask(question: str) -> str:
            content = [{"type": "image_url", "image_url": image}, {"type": "text", "text": question}]
            with self._explained():
                reply = self._client.chat.completions.create(
                    model=self._model,
                    messages=[{"role": "user", "content": content}],  # type: ignore[misc, list-item]
                    max_tokens=MAX_TOKENS,
                    temperature=0,
                )
                choice = reply.choices[0]
                if not choice.message.content and choice.finish_reason == "length":
                    raise ModelError(
                        f"{self._url}: {self._model} gave no answer in time. Use one that does not reason."
                    )
                return choice.message.content or ""

        return ask

    def _only_model(self) -> str:
        with self._explained():
            names = [each.id for each in self._client.models.list().data or ()]
        if len(names) != 1:
            raise UsageError(f"{self._url}: name a model with --describer-model. It has: {', '.join(names) or 'none'}.")
        return names[0]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except openai.APIConnectionError as error:
            cause = "timed out" if isinstance(error, openai.APITimeoutError) else "cannot be reached"
            raise ModelError(f"{self._url}: {cause}. Is the server running?") from error
        except openai.APIStatusError as error:
            detail = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            advice = {401: "Put its key in VIDID_API_KEY.", 404: "Check the URL and --describer-model."}
            message = f"{self._url}: answered {error.status_code} ({str(detail)[:200]})."
            raise ModelError(f"{message} {advice.get(error.status_code, '')}".strip()) from error
        except (openai.APIError, AttributeError, IndexError, TypeError, ValueError) as error:
            raise ModelError(f"{self._url}: its answer is not that of an OpenAI-compatible server") from error
