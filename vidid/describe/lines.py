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
        if self.draft is None:
            return None
        return (
            Occasion(self.draft.time, round(self.draft.time + 0.001, 3), "text")
            if self.draft.kind == "text"
            else (
                Occasion(
                    min(self.draft.start, self.draft.time), max(self.draft.end, self.draft.time + 0.001), "picture"
                )
            )
        )
