"""A chat model played by a function, behind a loopback OpenAI-compatible server or a batch file.

The function is given a request's body. It returns the answer (a dict, a Struct or text), or a `Raw` response.
"""

import base64
import io
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec
from PIL import Image

SIGHT = {"word": "WALNUT", "frame": 3, "colour": "green", "tag": "[PERSON2]"}


@dataclass
class Raw:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", tokens=(100, 10), **more):
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    return Raw(200, {"object": "chat.completion", "choices": [choice], "usage": usage, **more})


def error(status, message, code=None, retry_after="0"):
    """By default the client is told to try again at once, so that no test waits."""
    headers = {"Retry-After": retry_after} if retry_after else {}
    return Raw(status, {"error": {"message": message, "type": "error", "code": code}}, headers)


def system_of(body):
    return body["messages"][0]["content"]


def text_of(body):
    return "\n".join(part["text"] for part in body["messages"][1]["content"] if part["type"] == "text")


def pictures_of(body):
    urls = [part["image_url"]["url"] for part in body["messages"][1]["content"] if part["type"] == "image_url"]
    return [Image.open(io.BytesIO(base64.b64decode(url.removeprefix("data:image/jpeg;base64,")))) for url in urls]


def is_eye_test(body):
    return system_of(body).startswith("This is an eye test.")


def _raw(given):
    if isinstance(given, Raw):
        return given
    return completion(given if isinstance(given, str) else msgspec.json.encode(given).decode())


def answer_batch(requests_file, answer, passes_eye_test=True):
    """Write the answers file beside a requests file, in reverse order. A request answered with None is left out."""
    lines = []
    for line in requests_file.read_text("utf-8").splitlines():
        request = json.loads(line)
        given = SIGHT if passes_eye_test and is_eye_test(request["body"]) else answer(request["body"])
        if given is not None:
            raw = _raw(given)
            response = {"status_code": raw.status, "body": raw.body}
            lines.append(json.dumps({"custom_id": request["custom_id"], "response": response, "error": None}) + "\n")
    answers_file = requests_file.with_name(requests_file.name.replace(".requests.jsonl", ".answers.jsonl"))
    answers_file.write_text("".join(reversed(lines)), "utf-8")
    return answers_file


class MockServer(ThreadingHTTPServer):
    """Use it in a `with`. With `passes_eye_test`, that test is answered here and never reaches the function."""

    def __init__(self, answer, models=("eye",), passes_eye_test=True):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.models = models
        self.passes_eye_test = passes_eye_test
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        """The bodies that reached the function."""
        self.contacts = []
        """The path and headers of every call, the list of models and the eye test included."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.contacts.append((self.path, self.headers))
        self.respond(Raw(200, {"object": "list", "data": [{"id": name} for name in self.server.models]}))

    def do_POST(self):
        self.server.contacts.append((self.path, self.headers))
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.passes_eye_test and is_eye_test(body):
            self.respond(_raw(SIGHT))
        else:
            self.server.requests.append(body)
            self.respond(_raw(self.server.answer(body)))

    def respond(self, raw):
        content = raw.body if isinstance(raw.body, bytes) else json.dumps(raw.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(content), **raw.headers}
        with suppress(ConnectionError):
            self.send_response(raw.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass
