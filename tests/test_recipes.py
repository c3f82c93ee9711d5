"""The shell recipes in examples/."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import ROOT, run

pytestmark = [pytest.mark.models, pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")]


def recipe(name, *arguments):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    command = [ROOT / "examples" / name, *arguments]
    return subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)


def test_deliver(demo, tmp_path):
    result = recipe("deliver.sh", demo, tmp_path / "out")
    assert (result.returncode, result.stdout) == (0, f"{tmp_path}/out/described.mkv\n"), result.stderr
    assert (tmp_path / "out" / "cues.csv").read_text().splitlines()[1].startswith("1,10:00:0")


def test_nightly_leaves_the_archive_as_it_is_and_names_the_failure(demo, tmp_path):
    home = tmp_path.joinpath("indexes", *demo.parent.parts[1:])
    home.mkdir(parents=True)
    shutil.move(f"{demo}.vidid", home)
    demo.with_name("bad one.MOV").touch()
    before = sorted(demo.parent.iterdir())
    assert recipe("nightly.sh", demo.parent, tmp_path / "indexes").stdout == f"{demo.parent}/bad one.MOV\n"
    assert sorted(demo.parent.iterdir()) == before


def test_screen_time(demo):
    run("people", "name", demo, "PERSON1", "Eileen")
    assert recipe("screen_time.sh", "Eileen", demo.parent).stdout == f"11\t{demo}\n"
