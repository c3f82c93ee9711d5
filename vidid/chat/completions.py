"""OpenAI's chat completions format, which servers and batch files share."""

import base64
import io
import re
from typing import Annotated, Any

import msgspec
from PIL import Image

from vidid.chat.backend import Prompt, Reply

JPEG_QUALITY = 90
FILTERED = re.compile(r"content.(filter|policy|management|safety)|safety system|prohibited.content|moderation", re.I)


class _Part(msgspec.Struct):
    type: str = "text"
    text: str = ""


class _Message(msgspec.Struct):
    content: str | list[_Part | str] | None = None
    refusal: str | None = None


class _Choice(msgspec.Struct):
    message: _Message | None = None
    finish_reason: str | None = None


class _Tokens(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(msgspec.Struct):
    choices: Annotated[list[_Choice], msgspec.Meta(min_length=1)]
    usage: _Tokens | None = None


def request_body(prompt: Prompt, model: str, response_format: str | None = "json_schema") -> dict[str, Any]:
    content = [{"type": "text", "text": part} if isinstance(part, str) else _encoded(part) for part in prompt.parts]
    messages = [{"role": "system", "content": prompt.system}, {"role": "user", "content": content}]
    body: dict[str, Any] = {"model": model, "messages": messages}
    if response_format:
        body["response_format"] = {"type": response_format}
    if response_format == "json_schema":
        body["response_format"]["json_schema"] = {"name": "answer", "strict": True, "schema": prompt.schema}
    return body


def read_reply(body: Any) -> Reply:
    """From a response's JSON, whether that is a completion or an error."""
    try:
        completion = msgspec.convert(body, _Completion)
    except msgspec.ValidationError:
        if FILTERED.search(str(body)):
            return Reply(f"a content filter refused it ({complaint(body)})", "refused")
        return Reply(f"the server gave an error ({complaint(body)})", "error")
    choice = completion.choices[0]
    message = choice.message or _Message()
    tokens = completion.usage or _Tokens()
    counts = tokens.prompt_tokens or 0, tokens.completion_tokens or 0
    if message.refusal:
        return Reply(f"the model refused it ({complaint(message.refusal)})", "refused", *counts)
    if FILTERED.search(choice.finish_reason or ""):
        return Reply("a content filter refused it", "refused", *counts)
    return Reply(_text(message), "cut" if choice.finish_reason == "length" else "whole", *counts)


def complaint(error: Any) -> str:
    """An error's message, on one short line. Each kind of server nests it differently."""
    if isinstance(error, list) and error:
        return complaint(error[0])
    if isinstance(error, dict) and (inner := error.get("message") or error.get("error") or error.get("detail")):
        return complaint(inner)
    return " ".join(str(error).split())[:300]


def _text(message: _Message) -> str:
    if isinstance(message.content, list):
        parts = [_Part(text=part) if isinstance(part, str) else part for part in message.content]
        return "".join(part.text for part in parts if part.type in {"text", "output_text"})
    return message.content or ""


def _encoded(picture: Image.Image) -> dict[str, Any]:
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=JPEG_QUALITY)
    data = base64.b64encode(jpeg.getvalue()).decode()
    return {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{data}"}}
