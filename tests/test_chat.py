"""The seam to chat models. The complaints are worded as the servers named beside them word theirs."""

import _thread
import json
import subprocess
import sys
import threading
import weakref
from dataclasses import replace
from types import SimpleNamespace
from typing import Literal

import msgspec
import pytest
from mock_server import (
    SIGHT,
    MockServer,
    Raw,
    answer_batch,
    completion,
    error,
    is_eye_test,
    pictures_of,
    system_of,
    text_of,
)
from PIL import Image

from vidid.chat import batch, checkpoint, connection, open_chat
from vidid.chat.asking import Asker
from vidid.chat.requests import Picture, Request
from vidid.chat.schema import strict_schema
from vidid.errors import DescriberError, ModelError, Pending, UsageError
from vidid.models.loader import Models
from vidid.progress import Reporter


class Seen(msgspec.Struct):
    text: str = ""


def echo(body):
    return {"text": text_of(body).splitlines()[0]}


def failing(bad, times=None):
    """Answers stretch 1 with `bad`, always or so many times."""
    tries = []

    def answer(body):
        if "stretch 1" not in text_of(body):
            return echo(body)
        tries.append(body)
        return bad if times is None or len(tries) <= times else echo(body)

    return answer


class Film:
    """A caller of the seam. Each `ask` is a new run with the same kept answers."""

    def __init__(self):
        self.kept = {}
        self.warnings = []
        self.drawn = []

    def requests(self, count=3, pictures=1):
        return [
            Request(
                f"observe-{number}",
                f"about {number}",
                "Observe.",
                [f"stretch {number}", *(self.picture(number, place) for place in range(pictures))],
                Seen,
                lambda seen: "nobody has that tag" if "PERSON9" in seen.text else None,
            )
            for number in range(count)
        ]

    def picture(self, number, place):
        def draw():
            assert threading.current_thread() is threading.main_thread()
            self.drawn.append((number, place))
            return Image.new("RGB", (100, 60))

        return Picture(f"{number} {place}", draw)

    def open(self, describer, model="eye", may_send=True, label="film"):
        chat = open_chat(describer, model, may_send, label, Models("cpu"))
        self.asker = Asker(chat, self.kept, Reporter(), self.warnings.append)
        return self.asker

    def ask(self, describer, requests=None, **options):
        answers = self.open(describer, **options).ask("observe", "Observing", requests or self.requests())
        return [answer and answer.text for answer in answers]


ALL = ["stretch 0", "stretch 1", "stretch 2"]
ONE_LOST = ["stretch 0", None, "stretch 2"]


@pytest.fixture
def film():
    return Film()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("VIDID_REQUESTS", raising=False)
    monkeypatch.setattr(connection, "CONNECTION_WAITS", (0, 0))
    monkeypatch.setattr(connection, "TIMEOUT_WAITS", (0,))
    with MockServer(echo) as running:
        yield running


@pytest.fixture
def released():
    event = threading.Event()
    yield event
    event.set()


def test_the_schema_has_every_field_required_and_no_references_or_defaults():
    class Event(msgspec.Struct):
        title: str | None = None
        kind: Literal["action"] = "action"
        span: tuple[int, int] = (0, 0)

    class Events(msgspec.Struct):
        events: list[Event]

    def strict(**properties):
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}

    event = strict(
        title={"anyOf": [{"type": "string"}, {"type": "null"}]},
        kind={"type": "string", "enum": ["action"]},
        span={"type": "array", "minItems": 2, "maxItems": 2, "items": {"anyOf": [{"type": "integer"}] * 2}},
    )
    assert strict_schema(Events) == strict(events={"type": "array", "items": event})


def test_only_a_server_needs_the_openai_package():
    code = (
        "import sys, vidid.chat.asking\n"
        "for name in 'batch:x', 'transformers:x': vidid.chat.open_chat(name, None, True, 'film', None)\n"
        "assert not {'openai', 'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_round_is_answered_in_order_and_never_paid_for_twice(film, server):
    assert film.open(server.url).unanswered(requests := film.requests()) == requests
    assert not server.contacts and not film.drawn
    assert film.ask(server.url) == ALL
    assert str(film.asker.usage) == "4 requests, 400 tokens in and 40 out"
    body = server.requests[0]
    assert body["response_format"]["json_schema"]["strict"]
    assert json.dumps(body["response_format"]["json_schema"]["schema"]) in system_of(body)
    assert film.ask(server.url) == ALL
    assert film.asker.unanswered(requests) == []
    assert (len(server.contacts), len(film.drawn), film.warnings) == (4, 3, [])


def test_a_request_is_known_by_what_it_says_and_not_by_its_name(film, server):
    class Other(msgspec.Struct):
        text: int

    request = film.requests()[0]
    film.ask(server.url, [request])
    changes = [
        replace(request, instructions="Write."),
        replace(request, parts=["stretch 0", film.picture(7, 7)]),
        replace(request, parts=["stretch 0", "0 0"]),
        replace(request, answer=Other),
    ]
    assert film.asker.unanswered([replace(request, name="x", about="y"), *changes]) == changes
    assert film.open(server.url, "another").unanswered([request]) == [request]


@pytest.mark.parametrize(("setting", "at_once"), [("", 4), ("2", 2)])
def test_requests_run_together_and_only_theirs_are_the_pictures_in_memory(film, server, monkeypatch, setting, at_once):
    monkeypatch.setenv("VIDID_REQUESTS", setting)
    together = threading.Barrier(at_once, timeout=20)
    server.answer = lambda body: (together.wait(), echo(body))[1]
    held = []
    alive = []

    class Watched(Image.Image):
        def convert(self, mode):
            picture = Image.new(mode, (8, 8))
            held.append(weakref.ref(picture))
            alive.append(sum(reference() is not None for reference in held))
            return picture

    requests = [replace(one, parts=[*one.parts, Picture("watched", Watched)]) for one in film.requests(24, 2)]
    assert film.ask(server.url, requests) == [f"stretch {number}" for number in range(24)]
    assert film.drawn == [(number, place) for number in range(24) for place in range(2)]
    assert max(alive) <= 2 * at_once + 1


def test_a_number_of_requests_that_makes_no_sense_is_refused(film, server, monkeypatch):
    monkeypatch.setenv("VIDID_REQUESTS", "0")
    with pytest.raises(UsageError, match="VIDID_REQUESTS"):
        film.open(server.url)


def test_ctrl_c_does_not_wait_for_the_server_and_what_came_is_kept(film, server, released, monkeypatch):
    monkeypatch.setenv("VIDID_REQUESTS", "2")
    finished = []

    def answer(body):
        if "stretch 2" in text_of(body):
            _thread.interrupt_main()
        if "stretch 0" not in text_of(body):
            finished.append(released.wait(20))
        return echo(body)

    server.answer = answer
    with pytest.raises(KeyboardInterrupt):
        film.ask(server.url)
    assert not finished
    assert [request.name for request in film.asker.unanswered(film.requests())] == ["observe-1", "observe-2"]


@pytest.mark.parametrize(
    "content",
    [
        'Here it is:\n```json\n{"text": "He sits; maybe {not}."}\n```\nIs {that} all?',
        '<think>Perhaps {"text": "no"}</think>{"text": "He sits; maybe {not}."}',
        'Hm, {no}.</think> So: {"text": "He sits; maybe {not}."}',
        [{"type": "thinking", "thinking": []}, {"type": "text", "text": '{"text": "He sits; maybe {not}."}'}],
    ],
)
def test_json_is_found_in_its_wrapping_and_its_english_is_left_alone(film, server, content):
    server.answer = lambda body: completion(content)
    assert film.ask(server.url, film.requests(1)) == ["He sits; maybe {not}."]
    assert len(server.requests) == 1


WRONG = [
    ("He sits.", "not a JSON object"),
    ('{"text": "He', "not a JSON object"),
    ('{"text": 3}', "Expected `str`"),
    ('{"type": "object"}', "none of the fields"),
    ('{"text": "[PERSON9] sits."}', "nobody has that tag"),
    (completion(None), "empty"),
    (completion("<think>Hm"), "empty"),
    (completion('{"text": "He sits and sits', "length", (100, 8192)), "cut off"),
]


@pytest.mark.parametrize(("bad", "cause"), WRONG)
def test_a_wrong_answer_is_asked_for_again_with_its_fault(film, server, bad, cause):
    server.answer = failing(bad, times=1)
    assert film.ask(server.url) == ALL
    (again,) = [body for body in server.requests if cause in text_of(body)]
    assert not isinstance(bad, str) or bad in text_of(again)
    assert (len(pictures_of(again)), len(film.drawn), film.warnings) == (1, 3, [])


@pytest.mark.parametrize(("bad", "cause"), WRONG)
def test_an_answer_that_is_wrong_twice_costs_one_warning_and_is_not_bought_again(film, server, bad, cause):
    server.answer = failing(bad)
    assert film.ask(server.url) == ONE_LOST
    (warning,) = film.warnings
    assert "about 1" in warning and cause in warning
    assert film.ask(server.url) == ONE_LOST
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "The response was filtered due to the prompt", "content_filter"),  # Azure
        error(400, "Your input image may contain content that is not allowed by our content safety system."),
        Raw(200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}),
        Raw(200, {"choices": [{"message": {"content": None, "refusal": "I can't help with that."}}]}),  # OpenAI
    ],
)
def test_a_refused_stretch_is_lost_and_not_sent_again(film, server, refusal):
    server.answer = failing(refusal)
    assert film.ask(server.url) == film.ask(server.url) == ONE_LOST
    assert "refused" in film.warnings[0]
    assert len(server.requests) == 3


def test_a_round_with_no_usable_answer_fails_once_and_can_be_tried_again(film, server):
    server.answer = lambda body: "He sits."
    with pytest.raises(DescriberError, match="no usable answer: the answer is not a JSON object"):
        film.ask(server.url)
    assert not film.warnings
    assert film.asker.ask("write", "Writing", []) == []
    server.answer = echo
    assert film.ask(server.url) == ALL


@pytest.mark.parametrize(
    ("complaint", "is_bad"),
    [
        ("Unsupported parameter: 'max_tokens' is not supported with this model.", lambda body: "max_tokens" in body),
        ("Unsupported value: 'temperature' does not support 0.", lambda body: "temperature" in body),
        (
            "This model's maximum context length is 8192 tokens. However, you requested 9000 tokens "
            "(808 in the messages, 8192 in the completion).",  # vLLM
            lambda body: "max_tokens" in body,
        ),
        (
            "'response_format' of type 'json_schema' is not supported with this model.",
            lambda body: body["response_format"]["type"] != "json_object",
        ),
        ("Unknown field: response_format", lambda body: "response_format" in body),
        ("At most 1 image(s) may be provided in one request.", lambda body: len(pictures_of(body)) > 1),  # vLLM
        ("Too many images in request: 4, maximum allowed: 3.", lambda body: len(pictures_of(body)) > 3),
    ],
)
def test_what_a_server_refuses_is_not_sent_again(film, server, complaint, is_bad):
    server.answer = lambda body: error(400, complaint) if is_bad(body) else echo(body)
    assert film.ask(server.url, film.requests(3, pictures=4)) == ALL
    assert sum(picture.height for picture in pictures_of(server.requests[-1])) == 4 * 60
    server.requests.clear()
    film.asker.ask("observe", "Observing", film.requests(4, pictures=4))
    assert (len(server.requests), len(film.drawn), film.warnings) == (1, 16, [])


TOO_LONG = [
    error(400, "request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it"),  # llama
    error(400, "The decoder prompt (length 5000) is longer than the maximum model length of 4096."),  # vLLM
    error(413, "No."),
    completion('{"text": "invented"}', tokens=(4096, 9), system_fingerprint="fp_ollama"),
    completion('{"text": "He', "length", (4000, 96)),
]


@pytest.mark.parametrize("too_long", TOO_LONG)
def test_pictures_shrink_to_fit_the_context_with_one_warning(film, server, too_long):
    server.answer = lambda body: too_long if pictures_of(body)[0].width > 50 else echo(body)
    assert film.ask(server.url) == ALL
    (warning,) = film.warnings
    assert "OLLAMA_CONTEXT_LENGTH" in warning
    assert len(film.drawn) == 3


def test_a_request_that_never_fits_is_sent_again_once_the_context_is_raised(film, server):
    server.answer = failing(TOO_LONG[0])
    assert film.ask(server.url) == ONE_LOST
    assert "--ctx-size" in film.warnings[0]
    server.answer = echo
    assert film.ask(server.url) == ALL


@pytest.mark.parametrize(("status", "tries"), [(429, 5), (500, 5), (503, 5), (400, 1)])
def test_a_server_error_costs_one_request_which_the_next_run_sends(film, server, status, tries):
    server.answer = failing(error(status, "no luck"), times=tries)
    assert film.ask(server.url) == ONE_LOST
    assert f"{status} (no luck)" in film.warnings[0]
    assert len(server.requests) == 2 + tries
    assert film.ask(server.url) == ALL


@pytest.mark.parametrize(("retry_after", "least", "most"), [(None, 60, 120), ("0.5", 2, 2), ("86400", 0, 0)])
def test_a_rate_limit_is_waited_out(server, retry_after, least, most):
    server.passes_eye_test = False
    server.answer = lambda body: error(429, "Rate limit reached", retry_after=retry_after)
    waits = []
    clock = SimpleNamespace(is_set=lambda: False, wait=waits.append)
    assert connection.Connection(server.url).send("/chat/completions", {}, clock).status_code == 429
    assert least <= sum(waits) <= most


def test_a_time_out_costs_one_request(film, server, released, monkeypatch):
    assert film.ask(server.url, film.requests(1)) == ALL[:1]
    monkeypatch.setattr(connection, "TIMEOUT", connection.httpx2.Timeout(20, read=0.05))
    server.answer = lambda body: str(released.wait(20))
    assert film.ask(server.url, film.requests(2)) == ONE_LOST[:2]
    assert "timed out" in film.warnings[0]


def test_a_dropped_connection_costs_one_request(film, server):
    server.answer = failing(Raw(200, b"{", {"Content-Length": 99}))
    assert film.ask(server.url) == ONE_LOST
    assert "dropped the connection" in film.warnings[0]


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (error(401, "Incorrect API key provided"), "VIDID_API_KEY"),
        (Raw(400, [{"error": {"message": "API key not valid."}}]), r"\(API key not valid.\). Put"),  # Gemini
        (error(404, "model 'eye' not found"), "--describer-model"),
        (error(429, "You exceeded your current quota", "insufficient_quota"), "credit"),
        (error(400, "invalid model ID"), "could not take the eye test.*invalid model ID"),
        (Raw(307, {}, {"Location": "/elsewhere"}), "No redirect"),
        (Raw(200, b"<html>"), "not the answer of an OpenAI-compatible"),
    ],
)
def test_a_fault_that_would_meet_every_request_ends_the_round_at_the_first(film, server, response, message):
    server.passes_eye_test = False
    server.answer = lambda body: response
    with pytest.raises(DescriberError, match=message):
        film.ask(server.url, film.requests(50))
    assert (len(server.contacts), film.drawn) == (1, [])


def test_a_server_that_has_gone_ends_the_round_early(film, server):
    film.ask(server.url)
    server.answer = lambda body: error(502, "Bad Gateway")
    with pytest.raises(DescriberError, match="stopped answering"):
        film.ask(server.url, film.requests(500))
    server.stop()
    with pytest.raises(DescriberError, match="cannot be reached"):
        film.ask(server.url, film.requests(500))
    assert len(film.drawn) < 25


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_each_form_of_a_url_names_the_same_server(film, server, ending):
    film.ask(server.url + ending, model=None)
    assert {path for path, _ in server.contacts} == {"/v1/models", "/v1/chat/completions"}
    assert server.requests[0]["model"] == "eye"


@pytest.mark.parametrize(("key", "sent"), [("ours\n", "Bearer ours"), ("", "Bearer none")])
def test_only_our_key_is_sent_and_only_to_the_server(film, server, monkeypatch, tmp_path, key, sent):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login theirs password theirs")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("VIDID_API_KEY", key)
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "theirs")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: theirs\nX-Key: theirs")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    connection._http.cache_clear()
    with MockServer(echo) as elsewhere:
        for name in ("http_proxy", "ALL_PROXY", "OPENAI_BASE_URL"):
            monkeypatch.setenv(name, elsewhere.url)
        assert film.ask(server.url, model=None) == ALL
    assert not elsewhere.contacts
    assert all(headers["Authorization"] == sent and "theirs" not in str(headers) for _, headers in server.contacts)


def test_one_of_several_models_must_be_named(film, server):
    server.models = ["eye", "ear"]
    with pytest.raises(DescriberError, match=r"--describer-model.*eye, ear"):
        film.ask(server.url, model=None)


def test_another_model_behind_the_same_url_is_asked_afresh(film, server):
    film.ask(server.url, model=None)
    server.models = ["new"]
    server.answer = lambda body: {"text": body["model"]}
    assert film.ask(server.url, model=None) == ["new"] * 3
    server.stop()
    assert film.ask(server.url, model=None) == ["new"] * 3
    with pytest.raises(DescriberError, match="cannot be reached"):
        film.ask(server.url, film.requests(4), model=None)


def test_a_server_that_only_an_index_names_is_never_contacted(film, server):
    with pytest.raises(DescriberError, match="VIDID_DESCRIBER"):
        film.ask(server.url, model=None, may_send=False)
    assert not server.contacts
    film.ask(server.url, model=None)
    server.contacts.clear()
    assert film.ask(server.url, model=None, may_send=False) == ALL
    with pytest.raises(DescriberError, match=f"--describer {server.url}"):
        film.ask(server.url, film.requests(4), model=None, may_send=False)
    assert not server.contacts


@pytest.mark.parametrize(
    ("sight", "message"),
    [(SIGHT | {"word": "STOP"}, "word as 'STOP'"), (SIGHT | {"tag": "[PERSON3]"}, "tag as"), ("A ball.", "not a JSON")],
)
def test_a_model_that_fails_the_eye_test_is_shown_no_film_and_may_sit_it_again(film, server, sight, message):
    server.passes_eye_test = False
    server.answer = lambda body: sight
    with pytest.raises(DescriberError, match=f"failed the eye test: .*{message}.*stronger model.*--describer small"):
        film.ask(server.url)
    assert (film.drawn, film.kept) == ([], {})
    assert "WALNUT" not in system_of(server.requests[-1]) + text_of(server.requests[-1])
    server.answer = lambda body: SIGHT | {"word": "Walnut"} if is_eye_test(body) else echo(body)
    server.requests.clear()
    film.ask(server.url)
    film.ask(server.url, film.requests(4))
    assert [is_eye_test(body) for body in server.requests] == [True, False, False, False, False]


def waits_for(film, folder, requests=None, **options):
    """The requests files that a run names."""
    with pytest.raises(Pending) as pending:
        film.ask(f"batch:{folder}", requests, **options)
    return [path for path in sorted(folder.glob("*.requests.jsonl")) if str(path) in str(pending.value)]


def posted(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def names(path):
    return [line["custom_id"].rsplit("-", 2)[0] for line in posted(path)]


def test_a_batch_waits_for_its_answers_and_then_goes_on(film, tmp_path):
    folder = tmp_path / "new" / "batch"
    with pytest.raises(Pending, match=r"film\.observe\.requests\.jsonl.*film\.observe\.answers\.jsonl"):
        film.ask(f"batch:{folder}", model=None)
    (path,) = waits_for(film, folder, model=None)
    assert (list(folder.iterdir()), len(film.drawn)) == ([path], 3)
    assert names(path) == ["eye-test", "observe-0", "observe-1", "observe-2"]
    line = posted(path)[1]
    assert (line["method"], line["url"], line["body"]["model"]) == ("POST", "/v1/chat/completions", "default")
    answers = answer_batch(path, echo)
    assert film.asker.unanswered(film.requests()) == []
    assert film.ask(f"batch:{folder}", model=None) == ALL
    assert film.asker.usage.requests == 4
    answers.unlink()
    assert film.ask(f"batch:{folder}", model=None) == ALL


def test_only_the_missing_and_the_wrong_of_a_batch_are_asked_again(film, tmp_path):
    requests = film.requests(4)
    (first,) = waits_for(film, tmp_path, requests)
    given = {"stretch 0": {"text": "first"}, "stretch 1": "He sits.", "stretch 2": error(500, "no luck")}
    answer_batch(first, lambda body: given.get(text_of(body)))
    (second,) = waits_for(film, tmp_path, requests)
    assert (second.name, names(second)) == ("film.observe.2.requests.jsonl", ["observe-1", "observe-2", "observe-3"])
    assert "He sits." in text_of(posted(second)[0]["body"])
    assert waits_for(film, tmp_path, requests) == [second]
    answers = answer_batch(second, lambda body: None if "stretch 2" in text_of(body) else echo(body))
    failed = {"custom_id": posted(second)[1]["custom_id"], "response": None, "error": {"message": "expired"}}
    answers.write_text(f"\ufeff{answers.read_text()}\n{json.dumps(failed)}", "utf-8")
    assert film.ask(f"batch:{tmp_path}", requests) == ["first", "stretch 1", None, "stretch 3"]
    (warning,) = film.warnings
    assert "about 2" in warning and "expired" in warning


def test_answers_to_an_older_request_or_another_video_are_not_taken(film, tmp_path):
    answer_batch(*waits_for(film, tmp_path), echo)
    assert [path.name for path in waits_for(Film(), tmp_path, label="film.2")] == ["film.2.observe.requests.jsonl"]
    changed = [replace(request, instructions="Look again.") for request in film.requests()]
    assert names(*waits_for(film, tmp_path, changed)) == ["observe-0", "observe-1", "observe-2"]


def test_a_large_batch_is_split_and_each_part_is_waited_for(film, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "FILE_BYTES", 4000)
    requests = film.requests(6)
    files = waits_for(film, tmp_path, requests)
    assert len(files) > 2 and all(path.stat().st_size <= 4000 or len(posted(path)) == 1 for path in files)
    while files:
        answer_batch(files.pop(0), echo)
        assert not files or waits_for(film, tmp_path, requests) == files
    assert film.ask(f"batch:{tmp_path}", requests) == [f"stretch {number}" for number in range(6)]


def test_no_file_in_a_batch_folder_is_written_over(film, tmp_path):
    theirs = {tmp_path / "film.observe.requests.jsonl": "notes", tmp_path / "film.observe.2.answers.jsonl": "\n"}
    for path, text in theirs.items():
        path.write_text(text)
    assert [path.name for path in waits_for(film, tmp_path)] == ["film.observe.3.requests.jsonl"]
    assert {path: path.read_text() for path in theirs} == theirs


@pytest.mark.parametrize("line", [b'{"custom_id": "x", "resp', b'{"custom_id": "x"}', b"\xff\xfe"])
def test_a_damaged_answers_file_is_named_with_its_line(film, tmp_path, line):
    answers = answer_batch(*waits_for(film, tmp_path), echo)
    answers.write_bytes(answers.read_bytes() + line)
    with pytest.raises(DescriberError, match=r"film\.observe\.answers\.jsonl, line 5"):
        film.ask(f"batch:{tmp_path}")


def test_nothing_of_a_batch_is_kept_until_the_eye_test_is_passed(film, tmp_path):
    (first,) = waits_for(film, tmp_path)
    answer_batch(first, lambda body: None if is_eye_test(body) else {"text": "blind"}, passes_eye_test=False)
    (second,) = waits_for(film, tmp_path)
    assert names(second) == ["eye-test"]
    answer_batch(second, lambda body: SIGHT | {"frame": 1}, passes_eye_test=False)
    with pytest.raises(DescriberError, match=r"failed the eye test.*delete the answers"):
        film.ask(f"batch:{tmp_path}")
    assert not film.kept
    for path in tmp_path.glob("*.answers.jsonl"):
        path.unlink()
    for path in waits_for(film, tmp_path):
        answer_batch(path, echo)
    assert film.ask(f"batch:{tmp_path}") == ALL


@pytest.mark.models
def test_a_checkpoint_is_loaded_once_and_one_of_random_weights_fails_the_eye_test(film, tmp_path, monkeypatch):
    transformers = pytest.importorskip("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolVLM2-256M-Video-Instruct")
    template = "{% for part in messages[0].content %}{{ part.text or '<image>' }}{% endfor %}"
    scaler = transformers.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32)
    processor = transformers.LlavaProcessor(scaler, tokenizer, 16, "full", template, num_additional_image_tokens=1)
    processor.save_pretrained(tmp_path)
    tiny = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.LlavaConfig(
        vision_config=transformers.CLIPVisionConfig(image_size=32, patch_size=16, **tiny),
        text_config=transformers.LlamaConfig(vocab_size=len(tokenizer), **tiny),
        image_token_index=tokenizer.convert_tokens_to_ids("<image>"),
        vision_feature_select_strategy="full",
    )
    transformers.LlavaForConditionalGeneration(config).bfloat16().save_pretrained(tmp_path)
    monkeypatch.setattr(checkpoint, "MAX_TOKENS", 4)
    checkpoint._loaded.cache_clear()
    with pytest.raises(DescriberError, match="failed the eye test"):
        film.ask(f"transformers:{tmp_path}")
    assert (film.asker.usage.requests, checkpoint._loaded.cache_info().misses) == (2, 1)
    assert str(checkpoint._loaded(str(tmp_path), "cpu")[1].dtype) == "torch.bfloat16"
    with pytest.raises(ModelError, match="cannot be loaded"):
        film.ask(f"transformers:{tmp_path / 'missing'}")


def test_a_checkpoint_runs_on_the_best_device_that_torch_has(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: True)
    assert [checkpoint._device(wanted) for wanted in ("auto", "cpu")] == ["mps", "cpu"]
    with pytest.raises(ModelError, match="torch finds no GPU"):
        checkpoint._device("cuda")
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    assert [checkpoint._device(wanted) for wanted in ("auto", "cpu")] == ["cuda", "cpu"]


def test_the_package_that_is_missing_is_the_one_named(monkeypatch):
    monkeypatch.setattr(checkpoint, "find_spec", lambda package: package != "torchvision")
    why = checkpoint._why_not_loaded
    assert "`pip install torchvision`" in why(ValueError("It requires `torchvision` to be installed."))
    assert why(OSError("no such model")) == "cannot be loaded (no such model)"
    monkeypatch.setattr(checkpoint, "find_spec", lambda package: True)
    assert why(ImportError("It needs num2words")) == "cannot be loaded (It needs num2words)"
    wrapped = ModuleNotFoundError("Could not import module 'AutoProcessor'")
    wrapped.__cause__ = RuntimeError("operator torchvision::nms does not exist")
    assert "different builds" in why(wrapped)
