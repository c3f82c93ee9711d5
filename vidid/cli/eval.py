"""`vidid eval`"""

import sys
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from vidid.chat import batch_label, open_chat
from vidid.chat.asking import Asker
from vidid.cli import options as o
from vidid.cli.console import complain, emit
from vidid.cli.reporter import ConsoleReporter
from vidid.errors import InputError, Pending, UsageError
from vidid.fillin.scripts import read_script
from vidid.media.files import MEDIA_SUFFIXES
from vidid.media.text import read_records, read_text
from vidid.metrics.captions import score_captions
from vidid.metrics.coref import read_chains, score_coref
from vidid.metrics.fillin import score_fillin
from vidid.metrics.id_files import paired_sets
from vidid.metrics.judge import Judge
from vidid.metrics.labels import ShotLabel, score_labels
from vidid.metrics.people import LabelledFace, score_people
from vidid.metrics.script import Judgement, MainEvent, judgement_of, score_script
from vidid.metrics.speech import plain_words, read_turns, score_speakers, score_words
from vidid.models.loader import Models
from vidid.outputs import Output
from vidid.progress import Reporter
from vidid.records import SET_LINES, Description
from vidid.script.formats import parse_script, read_descriptions
from vidid.settings import describer_choice
from vidid.speech.labels import spoken_text
from vidid.store import layout
from vidid.store.journal import Journal
from vidid.view import Index

app = typer.Typer(no_args_is_help=True)


def _report(score: msgspec.Struct, json: bool) -> None:
    if json:
        emit(score)
    else:
        for name, value in msgspec.to_builtins(score).items():
            parts = (
                "  ".join(f"{part} {number}" for part, number in value.items()) if isinstance(value, dict) else value
            )
            print(f"{name:<10} {parts}")


@app.command()
def people(
    gold: Annotated[Path, typer.Argument(help="JSONL: time, a point x and y inside a face, and person.")],
    video: o.Video,
    index_dir: o.IndexDir = None,
    encoding: o.Encoding = None,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """B³ precision, recall and F1, from 0 to 1, of an index's people. A face not found is a miss."""
    tracks = Index.of(video, index_dir).tracks
    _report(score_people(read_records(gold, LabelledFace, encoding), tracks), json)


@app.command()
def fillin(
    gold: Annotated[Path, typer.Argument(help="An LSMDC label file, or JSONL with `blanks` or `people`.")],
    pred: Annotated[Path, typer.Argument(help="The same lines as predicted.")],
    sets: Annotated[
        Path | None, typer.Option(metavar="FILE", help="One set's clip ids a line.", show_default="each five lines")
    ] = None,
    encoding: o.Encoding = None,
    json: o.Json = False,
) -> None:
    """Same, Diff, Class and Inst accuracy in percent, as LSMDC's official scorer gives them."""
    _report(score_fillin(paired_sets(gold, pred, sets, encoding)), json)


@app.command()
def captions(
    gold: Annotated[Path, typer.Argument(help="A script with ids such as PERSON1, in any format that fillin reads.")],
    pred: Annotated[Path, typer.Argument(help="A script with as many lines.")],
    encoding: o.Encoding = None,
    json: o.Json = False,
) -> None:
    """BLEU-4, METEOR and CIDEr-D over sets of five lines, under the best permutation of ids."""
    truth, guess = read_script(gold, encoding=encoding), read_script(pred, encoding=encoding)
    if len(truth.lines) != len(guess.lines):
        raise InputError(f"{pred}: has {len(guess.lines)} lines, and {gold} has {len(truth.lines)}")
    sets = [film[k : k + SET_LINES] for film in truth.films() for k in range(0, len(film), SET_LINES)]
    predicted = (line.text for line in guess.lines)
    score = score_captions(
        [[x.text for x in each] for each in sets], [[next(predicted) for _ in each] for each in sets]
    )
    if score.meteor is None:
        complain("warning", "METEOR is left out: it needs Java, which is not installed")
    _report(score, json)


@app.command()
def coref(
    key: Annotated[Path, typer.Argument(help="A CoNLL file, or JSONL like mentions.jsonl.")],
    response: Annotated[Path, typer.Argument(help="The same, as predicted.")],
    encoding: o.Encoding = None,
    json: o.Json = False,
) -> None:
    """MUC, B³, CEAFe and their mean in percent, as the CoNLL reference scorer gives them."""
    _report(score_coref(read_chains(key, encoding), read_chains(response, encoding)), json)


@app.command()
def labels(
    gold: Annotated[Path, typer.Argument(help="JSONL: an entity, and a keyframe's time or a shot.")],
    pred: Annotated[Path, typer.Argument(help="An index's labels.jsonl.")],
    encoding: o.Encoding = None,
    json: o.Json = False,
) -> None:
    """Precision, recall and F1 of keyframe labels, in percent."""
    truth = read_records(gold, ShotLabel, encoding)
    _report(score_labels(truth, read_records(pred, ShotLabel, encoding, may_be_empty=True)), json)


@app.command()
def script(
    events: Annotated[Path, typer.Argument(help="JSONL: the start, end and text of each main event.")],
    script: Annotated[
        Path, typer.Argument(help="A script, or a video or index, whose gaps then say what can be told.")
    ],
    judgements: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="JSONL: each line's start and text, true, filler, and the events that it tells."
        ),
    ] = None,
    video: Annotated[
        Path | None, typer.Option("--video", metavar="VIDEO", help="The indexed video of a script file.")
    ] = None,
    judge: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL", help="Judges the lines that have no judgement: a URL, batch:DIR or transformers:."
        ),
    ] = None,
    judge_model: Annotated[str | None, typer.Option(metavar="NAME", help="Which of its models to ask.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write the judgements.")] = None,
    overwrite: o.Overwrite = False,
    index_dir: o.IndexDir = None,
    encoding: o.Encoding = None,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """Events told, lines true, wrong people and fillers, in percent."""
    is_video = script.is_dir() or script.suffix.lower() in MEDIA_SUFFIXES
    film = script if is_video else video
    index = Index.of(film, index_dir) if film else None
    inputs = [events, script, judgements, index.folder if index else None]
    target = Output(output, overwrite, inputs, index_dir) if output else None
    lines = index.descriptions if index and is_video else read_descriptions(script, encoding)
    listed = read_records(events, MainEvent, encoding)
    verdicts = read_records(judgements, Judgement, encoding) if judgements else []
    if judge:
        if index is None:
            raise UsageError("a judge needs the frames. Give --video.")
        left = [line for line in lines if not judgement_of(line, verdicts)]
        verdicts += _judged(left, Judge(index, listed, lines), judge, judge_model, ConsoleReporter(quiet))
    if target:
        target.write(msgspec.json.Encoder().encode_lines(verdicts))
    score = score_script(listed, lines, verdicts, index.gaps if index else None)
    if score.judged < score.lines:
        complain("warning", f"{score.lines - score.judged} lines have no judgement, and are left out. Give --judge.")
    _report(score, json)


def _judged(
    lines: list[Description], judge: Judge, name: str, model: str | None, reporter: Reporter
) -> list[Judgement]:
    """The answers are kept in the index, beside the describer's."""
    index = judge.index
    chat = open_chat(
        describer_choice(name) or name, model, True, batch_label(index.manifest.source), Models(reporter=reporter)
    )
    asker = Asker(chat, Journal(index.path / layout.ANSWERS, str), reporter, reporter.warning)
    try:
        judgements = judge.judge(lines, asker)
    except Pending as waiting:
        print(waiting, file=sys.stderr)
        raise typer.Exit from waiting
    reporter.notice(f"The judge had {asker.usage}")
    return judgements


@app.command()
def words(
    ref: Annotated[Path, typer.Argument(help="Subtitles, a transcript's JSONL, or plain text.")],
    hyp: Annotated[Path, typer.Argument(help="The same, as transcribed.")],
    encoding: o.Encoding = None,
    json: o.Json = False,
) -> None:
    """Word error rate in percent, ignoring case, punctuation, speakers' labels and sounds in square brackets."""
    texts = [(read_text(path, encoding), path) for path in (ref, hyp)]
    truth, guess = (
        " ".join(spoken_text(row.text) for row in parse_script(text, path)[1]) if text.strip() else ""
        for text, path in texts
    )
    if not plain_words(truth):
        raise InputError(f"{ref}: has no words")
    _report(score_words(plain_words(truth), plain_words(guess)), json)


@app.command()
def speakers(
    ref: Annotated[Path, typer.Argument(help="RTTM, or a transcript's JSONL.")],
    hyp: Annotated[Path, typer.Argument(help="The same. JSONL is taken for the recording that it is named after.")],
    encoding: o.Encoding = None,
    json: o.Json = False,
) -> None:
    """Diarisation error and its parts in percent, over the recordings of HYP, with no collar."""
    truth, guess, pairs = read_turns(ref, encoding), read_turns(hyp, encoding), []
    for name, turns in guess.items():
        own = next(iter(truth)) if len(truth) == 1 else name or hyp.name.partition(".")[0]
        if own not in truth:
            raise InputError(f"{ref}: has no recording {own}. Name the transcript after one of {', '.join(truth)}.")
        pairs.append((truth[own], turns))
    _report(score_speakers(pairs), json)
