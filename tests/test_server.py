"""A describer behind a URL, played by a loopback server that follows the chat completions API."""

import base64
import io
import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import jsonl, vidid
from PIL import Image

from vidid.errors import ModelError, UsageError
from vidid.models import server as client

PICTURE = Image.new("RGB", (64, 48))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, {"object": "list", "data": [{"id": name, "object": "model"} for name in self.server.models]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        self.server.headers = str(self.headers)
        if self.server.faults:
            status, headers = self.server.faults.pop(0)
            if status is None:
                return self.server.released.wait(5)
            return self.reply(status, {"error": {"message": "no luck", "type": "error", "code": None}}, headers)
        if refused := next((text for text, is_bad in self.server.refusals.items() if is_bad(request)), None):
            return self.reply(400, {"error": {"message": refused, "type": "invalid_request_error"}})
        message = {"role": "assistant", "content": self.server.answer}
        choice = {"index": 0, "message": message, "finish_reason": self.server.finish}
        return self.reply(200, {"object": "chat.completion", "model": request["model"], "choices": [choice]})

    def reply(self, status, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.models, running.faults, running.requests, running.released = ["eye"], [], [], threading.Event()
        running.answer, running.finish, running.refusals = "Yes.", "stop", {}
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.released.set()
        running.shutdown()


@pytest.mark.models
def test_a_served_line_gets_our_identity_and_loses_its_hedge_and_film_title(server, demo):
    environment = os.environ | {"VIDID_API_KEY": "ours", "OPENAI_API_KEY": "not ours", "OPENAI_ORG_ID": "not ours"}
    server.answer = "The woman is holding a helmet and storms out, possibly in Apollo 13."
    result = vidid("describe", demo, "--describer", server.url, "--format", "jsonl", env=environment)
    assert any(x["template"].endswith("[PERSON1] holds a helmet and storms out.") for x in jsonl(result.stdout))
    assert "not ours" not in server.headers
    assert "(red box)" in server.requests[0][2]["messages"][0]["content"][-1]["text"]
    assert "Apollo" not in result.stdout
    assert f"Sending keyframes to {server.url}" in result.stderr
    path, key, request = server.requests[0]
    assert (path, key, request["model"]) == ("/v1/chat/completions", "Bearer ours", "eye")
    kind, _, data = request["messages"][0]["content"][0]["image_url"]["url"].partition(",")
    assert (kind, Image.open(io.BytesIO(base64.b64decode(data))).format) == ("data:image/jpeg;base64", "JPEG")


def test_overload_and_a_time_out_are_retried(server, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", 1.0)
    server.faults = [(None, {}), (429, {"Retry-After": "0.01"}), (503, {"Retry-After": "0.01"})]
    assert client.Server(f"{server.url}/v1/", None).ask([PICTURE], "What?") == "Yes."
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("status", "tries", "message"),
    [(401, 1, "VIDID_API_KEY"), (400, 1, "400 .no luck"), (500, 5, "500"), (307, 1, "307"), (200, 1, "not that of")],
)
def test_a_refusal_is_explained_and_a_redirect_is_not_followed(server, status, tries, message):
    server.faults = [(status, {"Retry-After": "0.01", "Location": f"{server.url}/elsewhere"})] * 9
    with pytest.raises(ModelError, match=message):
        client.Server(server.url, "eye").ask([PICTURE], "What?")
    assert len(server.requests) == tries


def test_one_of_several_models_must_be_named(server):
    server.models = ["eye", "ear"]
    with pytest.raises(UsageError, match="eye, ear"):
        client.Server(server.url, None)


@pytest.mark.parametrize(
    ("content", "answer"),
    [("<think>Hm.</think>He sits.", "He sits."), ("Hm.</think> He sits.", "He sits."), ("<think>He", "")],
)
def test_reasoning_is_not_taken_for_the_answer(server, content, answer):
    server.answer = content
    assert client.Server(server.url, "eye").ask([PICTURE], "What?") == answer


def test_a_thinking_model_has_room_to_think_and_one_that_never_stops_is_named(server):
    server.answer, server.finish = None, "length"
    with pytest.raises(ModelError, match="eye was still reasoning"):
        client.Server(server.url, "eye").ask([PICTURE], "What?")
    assert server.requests[0][2]["max_tokens"] >= 2048


def test_what_a_server_refuses_is_not_sent_again(server):
    server.refusals = {
        "Unsupported parameter: 'max_tokens' is not supported with this model.": lambda body: "max_tokens" in body,
        "Unsupported value: 'temperature' does not support 0.": lambda body: "temperature" in body,
        "At most 1 image(s) may be provided in one request.": lambda body: len(body["messages"][0]["content"]) > 2,
    }
    asked = client.Server(server.url, "eye")
    assert [asked.ask([PICTURE] * 3, "What?") for _ in range(2)] == ["Yes."] * 2
    assert len(server.requests) == 4
