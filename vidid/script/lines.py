"""A line that has its time, and whose people are not yet worded."""

from dataclasses import dataclass, field

from vidid.records import Draft, Occasion


@dataclass
class Line:
    start: float
    end: float
    pause: float
    template: str
    known_at: float
    """A name is used only if the film has given it by this time."""
    draft: Draft | None
    """None for a line by the user."""
    fixed: list[str | None] = field(default_factory=list)
    """For each blank, words that must be used."""

    @property
    def occasion(self) -> Occasion | None:
        if (draft := self.draft) is None:
            return None
        if draft.kind != "picture":
            return Occasion(draft.time, round(draft.time + 0.001, 3), draft.kind)
        return Occasion(min(draft.start, draft.time), max(draft.end, draft.time + 0.001), "picture")
