"""Events told, lines true and fillers on the held-out third of the footage: the figures in docs/describing.md.

    python benchmarks/script.py INDEXED_FOOTAGE [JUDGEMENTS_FOLDER]

Held out are every third minute of a whole film, from the second, and the middle third of a clip. A line that has no
judgement is printed, to be judged beside its frames.
"""

import sys
from pathlib import Path

import vidid
from vidid.media.text import read_records
from vidid.metrics.script import Event, Judgement, summarised, tellable, verdicts_on
from vidid.script.gaps import find_gaps

HERE = Path(__file__).parent


def is_held_out(start: float, end: float, duration: float) -> bool:
    middle = (start + end) / 2
    return middle // 60 % 3 == 1 if duration > 600 else duration / 3 <= middle < 2 * duration / 3


def main(footage: Path, judged: Path) -> None:
    groups: dict[str, tuple[list, list]] = {"Sintel": ([], []), "the clips": ([], [])}
    for path in sorted((HERE / "events").glob("*.jsonl")):
        index, events = vidid.open_index(footage / path.stem), read_records(path, Event)
        duration = index.shots[-1].end
        judgements = read_records(judged / path.name, Judgement) if (judged / path.name).exists() else []
        verdicts, _ = verdicts_on(events, index.descriptions, judgements)
        told, lines = groups["Sintel" if duration > 600 else "the clips"]
        gaps = find_gaps(index.speech, duration)
        told += (each for each in tellable(events, verdicts, gaps) if is_held_out(each[0].start, each[0].end, duration))
        for line, verdict in zip(index.descriptions, verdicts, strict=True):
            if is_held_out(line.start, line.end, duration):
                lines.append((line, verdict))
                if verdict not in judgements:
                    print(f"not judged: {path.stem} {line.start} {line.text} ({line.confidence})")
    for name, (told, lines) in groups.items():
        print(name, summarised(told, lines, len(lines)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else HERE / "judgements/0.2")
