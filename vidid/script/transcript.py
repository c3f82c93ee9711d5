"""The dialogue as captions."""

from collections.abc import Sequence

import msgspec

from vidid.records import Utterance
from vidid.script.formats import srt, vtt
from vidid.speech.captions import as_cues


def captions(name: str, utterances: Sequence[Utterance], names: dict[str, str]) -> str:
    if name == "jsonl":
        return msgspec.json.Encoder().encode_lines(utterances).decode()
    if name == "txt":
        return "".join(f"{each.text}\n" for each in utterances)
    cues = as_cues(utterances, names)
    return vtt.cues_text(cues) if name == "vtt" else srt.cues_text(cues)
