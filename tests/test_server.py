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

from vidid.describe.judging import Judge
from vidid.describe.server_answers import ServerView
from vidid.errors import ModelError, UsageError
from vidid.models import server as client

PICTURE = Image.new("RGB", (64, 48))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, {"object": "list", "data": [{"id": name, "object": "model"} for name in self.server.models]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], request))
        if self.server.faults:
            status, headers = self.server.faults.pop(0)
            if status is None:
                return self.server.released.wait(5)
            return self.reply(status, {"error": {"message": "no luck", "type": "error", "code": None}}, headers)
        question = request["messages"][0]["content"][1]["text"]
        answer = "Yes." if "true that" in question else "The woman is holding a helmet, possibly in Apollo 13."
        choice = {"index": 0, "message": {"role": "assistant", "content": answer}, "finish_reason": "stop"}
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
        running.url = f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.released.set()
        running.shutdown()


@pytest.mark.models
def test_a_served_line_gets_our_identity_and_loses_its_hedge_and_film_title(server, demo):
    environment = os.environ | {"VIDID_API_KEY": "ours", "OPENAI_API_KEY": "not for this server"}
    result = vidid("describe", demo, "--describer", server.url, "--format", "jsonl", env=environment)
    assert jsonl(result.stdout)[0]["template"].endswith("[PERSON1] holds a helmet.")
    assert "Apollo" not in result.stdout
    assert f"Sending keyframes to {server.url}" in result.stderr
    path, key, request = server.requests[0]
    assert (path, key, request["model"]) == ("/v1/chat/completions", "Bearer ours", "eye")
    kind, _, data = request["messages"][0]["content"][0]["image_url"]["url"].partition(",")
    assert (kind, Image.open(io.BytesIO(base64.b64decode(data))).size) == ("data:image/jpeg;base64", (640, 480))


def test_overload_and_a_time_out_are_retried(server, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT", 1.0)
    server.faults = [(None, {}), (429, {"Retry-After": "0.01"}), (503, {"Retry-After": "0.01"})]
    assert client.Server(f"{server.url}/v1/", None).show(PICTURE)("Is it true that?") == "Yes."
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("status", "tries", "message"),
    [(401, 1, "VIDID_API_KEY"), (400, 1, "400 .no luck"), (500, 5, "500"), (307, 1, "307"), (200, 1, "not that of")],
)
def test_a_refusal_is_explained_and_a_redirect_is_not_followed(server, status, tries, message):
    server.faults = [(status, {"Retry-After": "0.01", "Location": f"{server.url}/elsewhere"})] * 9
    with pytest.raises(ModelError, match=message):
        client.Server(server.url, "eye").show(PICTURE)("What?")
    assert len(server.requests) == tries


def test_one_of_several_models_must_be_named(server):
    server.models = ["eye", "ear"]
    with pytest.raises(UsageError, match="eye, ear"):
        client.Server(server.url, None)


@pytest.mark.parametrize(
    ("answer", "predicates"),
    [
        ("The man is opening a door.", ["opens a door"]),
        ("**The man** opens a door while he whistles.", ["opens a door"]),
        ("Opening a door.", ["opens a door"]),
        ("<think>Hm.</think>He is sitting at a desk in the background.", ["sits at a desk"]),
        ("The man is hugging Sarah.", None),
        ("The man is feeling sad.", None),
        ("I cannot help with that.", None),
        ("", None),
    ],
)
def test_an_answer_is_cut_to_what_a_describer_may_say(answer, predicates):
    verdict = Judge(lambda text: 4, lambda text: 0).best(ServerView(lambda question: answer).about("the man"))
    assert (verdict and verdict.predicates) == predicates
