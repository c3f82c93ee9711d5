"""Recording what the user says of the speakers and their words."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidid.clock import clock, tenths_clock
from vidid.editing.people import one_line
from vidid.errors import UsageError
from vidid.records import Edits, Speaker, SpeechEdit, Utterance
from vidid.speech.edits import moments


@dataclass
class SpeechEditor:
    """Each verb adds to `edits`, and returns what it did."""

    edits: Edits
    speakers: Sequence[Speaker]
    utterances: Sequence[Utterance]

    def name(self, speaker: str, name: str) -> str:
        speaker, name = self._id(speaker), one_line(name)
        self.edits.speech.append(SpeechEdit("name", self._moments(speaker), text=name or None))
        return f"{speaker} is {name}" if name else f"{speaker} has no name"

    def merge(self, speakers: Sequence[str]) -> str:
        kept, *others = dict.fromkeys(map(self._id, speakers))
        if not others:
            raise UsageError("merge needs two different speakers.")
        self.edits.speech += (SpeechEdit("merge", self._moments(each), self._moments(kept)) for each in others)
        return f"{', '.join(others)} merged into {kept}"

    def assign(self, speaker: str, times: Sequence[float]) -> str:
        """`speaker` may be "new"."""
        chosen = list(map(self._at, times))
        kept = [] if speaker.lower() == "new" else self._moments(self._id(speaker))
        self.edits.speech.append(SpeechEdit("assign", [moments([each])[0] for each in chosen], kept))
        return f"Given to {self._id(speaker) if kept else 'a new speaker'}"

    def reword(self, time: float, text: str) -> str:
        said = self._at(time)
        self.edits.speech.append(SpeechEdit("reword", moments([said]), text=one_line(text), was=said.text))
        return f"{'Confirmed' if one_line(text) == said.text else 'Corrected'} the words at {tenths_clock(said.start)}"

    def undo(self) -> str:
        if not self.edits.speech:
            raise UsageError("there is no edit to undo.")
        return f"Undid {self.edits.speech.pop().verb}"

    def _id(self, given: str) -> str:
        wanted = f"speaker{given}" if given.isdigit() else given.casefold()
        found = [each.id for each in self.speakers if wanted in (each.id.casefold(), (each.name or each.id).casefold())]
        if len(found) != 1:
            known = ", ".join(each.id for each in self.speakers) or "none"
            raise UsageError(
                f"{given}: {'is more than one speaker' if found else 'no such speaker'}. The video has {known}."
            )
        return found[0]

    def _moments(self, speaker: str) -> list[float]:
        return moments([each for each in self.utterances if each.speaker == speaker])

    def _at(self, time: float) -> Utterance:
        if (
            found := next((each for each in reversed(self.utterances) if each.start <= time <= each.end), None)
        ) is None:
            raise UsageError(f"nothing is said at {clock(time)}. transcript.jsonl has the times.")
        return found
