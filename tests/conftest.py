import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import imageio_ffmpeg
import jsonschema
import pytest
import remembering
from filelock import FileLock
from hypothesis import settings

from vidid.cli import commands
from vidid.models.hardware import usable_cores
from vidid.models.loader import Models
from vidid.models.registry import SIGLIP
from vidid.records import Blank, Draft
from vidid.settings import Settings
from vidid.store import layout

ROOT = Path(__file__).parents[1]
DEMO = ROOT / "examples" / "demo.mp4"
SMALL_DESCRIBER = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
QUICK = ["--no-describe", "--preset", "fast"]

if os.environ.get("PYTEST_XDIST_WORKER"):  # the workers share the cores
    for name in ("VIDID_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(name, str(max(1, usable_cores() // int(os.environ["PYTEST_XDIST_WORKER_COUNT"]))))

os.environ["VIDID_MEMORY_SHARE"] = "0"  # or `--describer auto` would fetch gigabytes
for name in ("VIDID_INDEX_DIR", "VIDID_DESCRIBER"):
    os.environ.pop(name, None)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"needs third-party data that is not in the repository: ../shared/{name}")
    return path


def vidid(*arguments, status=0, remembers=False, **options):
    """Run the command as a user would."""
    command = [sys.executable, *([remembering.__file__] if remembers else ["-m", "vidid"]), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    return result


def run(*arguments, status=0):
    """As `vidid`, but in this process, which saves loading the libraries again."""
    out, error, code = io.StringIO(), io.StringIO(), 0
    with redirect_stdout(out), redirect_stderr(error):
        try:
            commands.run(list(map(str, arguments)))
        except SystemExit as leaving:
            code = leaving.code
    assert code == status, error.getvalue()
    return subprocess.CompletedProcess(arguments, code, out.getvalue(), error.getvalue())


def contents(folder):
    """Every file under an index folder, or a folder of them, but the manifests."""
    files = (path for path in Path(folder).rglob("*") if path.is_file() and path.name != "manifest.json")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def ffmpeg(*arguments):
    subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *map(str, arguments)], check=True)
    return arguments[-1]


def jsonl(text):
    return [json.loads(line) for line in (text.read_text("utf-8") if isinstance(text, Path) else text).splitlines()]


def assert_fits_schema(path):
    """A file of an index, which must have a record to be judged by."""
    schema = json.loads((ROOT / "docs" / "schemas" / path.name).with_suffix(".json").read_text())
    records = jsonl(path) if path.suffix == ".jsonl" else [json.loads(path.read_text("utf-8"))]
    assert records, f"{path.name} is empty"
    for record in records:
        jsonschema.validate(record, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({}, schema)


@pytest.fixture(scope="session", autouse=True)
def _own_state(tmp_path_factory):
    """Or a fixture's video would be given the index that an earlier run made of it."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(autouse=True)
def _own_places(monkeypatch, tmp_path):
    monkeypatch.setenv("VIDID_CATALOGUE", str(tmp_path / "catalogue"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(scope="session")
def models():
    return Models()


@pytest.fixture(scope="session")
def siglip(models):
    return models.open(SIGLIP, Settings().image_model)


@pytest.fixture(scope="session")
def common(tmp_path_factory):
    """A folder that the workers share."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base


@pytest.fixture(scope="session", autouse=True)
def _remembered_answers(common):
    os.environ[remembering.FOLDER_VARIABLE] = str(common / "answers")
    remembering.remember_answers()


@pytest.fixture(scope="session")
def indexed_demo(common):
    """The demo, indexed once, with what the command printed. Tests that change it take `demo`."""
    folder, printed = common / "demo", common / "printed.json"
    with FileLock(common / "demo.lock"):
        if not printed.exists():
            folder.mkdir(exist_ok=True)
            for suffix in (".mp4", ".srt"):
                shutil.copy(DEMO.with_suffix(suffix), folder)
            result = vidid("index", folder / "demo.mp4", "--describer", SMALL_DESCRIBER, remembers=True)
            printed.write_text(json.dumps([result.stdout, result.stderr]))
    return folder / "demo.mp4", subprocess.CompletedProcess([], 0, *json.loads(printed.read_text()))


@pytest.fixture
def demo(indexed_demo, tmp_path):
    return shutil.copytree(indexed_demo[0].parent, tmp_path / "copy") / "demo.mp4"


def stored_by_release(name, folder):
    """The demo, with the index and edits that a release made of it."""
    shutil.copytree(ROOT / "tests" / name, folder, dirs_exist_ok=True)
    shutil.copy(DEMO.with_suffix(".srt"), folder)
    return Path(shutil.copy(DEMO, folder))


def with_drafts(video):
    """Gives a released index a fuller, unedited script. Two titles appear together, and two lines lack room."""
    folder = Path(f"{video}.vidid")
    actions = [(1.5, "{0} waves.", 1), (3.5, "{0} smiles.", 1), (6, "{0} salutes.", 2), (11, "A cat stares.", None)]
    actions += [(13, "Night falls.", None), (15, "{0} returns.", 1), (21, "Stars shine.", None)]
    actions += [(time, f"Far {time} too many words. " * 5, None) for time in (9, 18)]
    drafts = [
        Draft(time, time, time + 1.5, 1, [text], [Blank(None, "", f"PERSON{who}")] if who else [], 0.6 + time / 50)
        for time, text, who in actions
    ]
    drafts += (Draft(22.5, 22.5, 24, 1, [title], [], 0.9, "text", importance=3) for title in ("End.", "Credits."))
    (folder / "work" / "lines.jsonl").write_bytes(layout.FILLED_DRAFTS.encode(sorted(drafts, key=lambda x: x.time)))
    edits = json.loads((folder / "edits.json").read_text()) | {"script": [], "approved": []}
    (folder / "edits.json").write_text(json.dumps(edits))
    run("describe", video)
    return video


@pytest.fixture
def released(tmp_path):
    return stored_by_release("format-1", tmp_path)


@pytest.fixture
def browser():
    yield from new_browser()


def new_browser():
    from selenium import webdriver

    if os.environ.get("VIDID_TEST_BROWSER") == "firefox":
        options = webdriver.FirefoxOptions()
        options.add_argument("-headless")
        options.set_preference("dom.disable_beforeunload", True)
        with webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver"))) as driver:
            yield driver
        return
    if not shutil.which("chromedriver"):
        pytest.skip("needs Chromium and its driver (Debian: chromium-driver)")
    options = webdriver.ChromeOptions()
    flags = "headless disable-gpu disable-quic disable-background-networking disable-component-update disable-sync"
    for flag in [*flags.split(), "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "window-size=1280,800"]:
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver
