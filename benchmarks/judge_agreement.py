"""How far a judge agrees with the judgements in benchmarks/judgements/small, which were made line by line before it.

python benchmarks/judge_agreement.py INDEXED_SINTEL JUDGE
"""

import sys
from pathlib import Path

import vidid
from vidid.chat import batch_label, open_chat
from vidid.chat.asking import Asker
from vidid.english.grammar import count_words
from vidid.errors import Pending
from vidid.media.text import read_records
from vidid.metrics.judge import Judge
from vidid.metrics.script import Judgement, MainEvent, judgement_of
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import Description
from vidid.script.placement import seconds_for

HERE = Path(__file__).parent


def main(video: Path, judge: str) -> None:
    index = vidid.open_index(video)
    events = read_records(HERE / "events/sintel.mp4.jsonl", MainEvent)
    earlier = sorted(read_records(HERE / "judgements/small/sintel.mp4.jsonl", Judgement), key=lambda old: old.start)
    ends = (old.start + seconds_for(count_words(old.text), 180) for old in earlier)
    lines = [Description(0, old.start, next(ends), old.text, old.text, [], 1, "model", 0) for old in earlier]
    chat = open_chat(judge, None, True, batch_label(index.manifest.source), Models())
    verdicts = Judge(index, events, lines).judge(lines, Asker(chat, {}, Reporter(), print))
    pairs = [(old, new) for old, line in zip(earlier, lines, strict=True) if (new := judgement_of(line, verdicts))]
    for old, new in pairs:
        if old.true != new.true:
            print(f"{old.start} {old.text} was {old.true}. Now: {new.reason}")
    both_true = [(old, new) for old, new in pairs if old.true and new.true]
    print(f"true or false: the same for {sum(old.true == new.true for old, new in pairs)} of {len(pairs)}")
    print(f"passed though false before: {sum(new.true and not old.true for old, new in pairs)}")
    print(f"events told: the same for {sum(old.tells == new.tells for old, new in both_true)} of {len(both_true)}")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2])
    except Pending as waiting:
        print(waiting)
