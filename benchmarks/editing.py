"""How long the review page takes to save one line, in a script of 20 lines and in one of 1,500.

    python benchmarks/editing.py [--saves 250] [--keep DIR]

Both are the demo's released index, made two hours long, with an imported script in which every line names someone.
The saves alternate between the two, so that a busy machine slows both alike.
"""

import argparse
import json
import shutil
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import msgspec

from vidid.editing.lines import Wanted
from vidid.editing.session import EditSession
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import Description
from vidid.review.actions import Action, Editor
from vidid.store import layout
from vidid.view import Index

RELEASED = Path(__file__).parents[1] / "tests" / "format-1-0.2" / "demo.mp4.vidid"
DURATION = 7200.0
SIZES = (20, 1500)
COMPARED = 50
"""The first and the last so many saves are reported."""


def long_index(folder: Path, size: int) -> Index:
    shutil.copytree(RELEASED, folder)
    manifest = json.loads((folder / layout.MANIFEST).read_text())
    manifest["source"]["duration"] = DURATION
    (folder / layout.MANIFEST).write_text(json.dumps(manifest))
    index = Index.of(folder)
    shots = index.shots
    shots[-1].end = DURATION
    (folder / layout.SHOTS.name).write_bytes(layout.SHOTS.encode(shots))
    texts = [f"Eileen carries box {number} across the hangar." for number in range(size)]
    lines = [Description(0, 30 + 4.5 * k, 33 + 4.5 * k, text, text, [], 1, "user", 0) for k, text in enumerate(texts)]
    EditSession(index, Reporter()).replace_script(lines, folder / "script")
    return index


def timed_save(editor: Editor, number: int) -> tuple[float, float]:
    """Milliseconds on the clock, and of the processor."""
    lines = editor.lines.script.lines
    line = lines[number * 7 % len(lines)]
    wanted = Wanted(line.start, line.end, f"Eileen drops box {number}.")
    began, used = time.perf_counter(), time.process_time()
    msgspec.json.encode(editor.apply(Action("benchmark", "line", line.id, Wanted.of(line), wanted)))
    return 1000 * (time.perf_counter() - began), 1000 * (time.process_time() - used)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--saves", type=int, default=250)
    parser.add_argument("--keep", type=Path, help="a folder to leave the two indexes in")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        indexes = {size: long_index((options.keep or Path(scratch)) / f"{size}.mp4.vidid", size) for size in SIZES}
        editors = {size: Editor(index, Models()) for size, index in indexes.items()}
        times: dict[int, list[tuple[float, float]]] = {size: [] for size in SIZES}
        for number in range(options.saves):
            for size in SIZES:
                times[size].append(timed_save(editors[size], number))
        for size in SIZES:
            for name, part in (("first", times[size][:COMPARED]), ("last", times[size][-COMPARED:])):
                clock, processor = map(median, zip(*part, strict=True))
                print(f"{size:5} lines, {name:5} {COMPARED} saves: {clock:6.1f} ms, {processor:6.1f} ms of CPU")
            print(f"{size:5} lines, edits.json: {(indexes[size].path / layout.EDITS).stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
