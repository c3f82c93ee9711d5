"""An audit's rows in the words of its table and its page."""

from vidid.auditing.rows import Row
from vidid.clock import short_clock

GROUPS = ("extended", "standard", "cannot tell", "none", "unfinished", "not indexed", "unreadable")
"""In the order of the page: the most work first."""


def group(row: Row) -> str:
    """What it needs, or why that is not known."""
    if row.status != "indexed":
        return row.status
    return row.needs or "cannot tell"


def captions(row: Row) -> str:
    if row.captions == "none" and not row.has_speech:
        return "no speech"
    return row.captions or ""


def approval(row: Row) -> str:
    if row.lines is None:
        return ""
    return f"{row.approved} of {row.lines}" if row.lines else "no lines"


def moments(row: Row) -> list[str]:
    """Those that decide the level come first."""
    reasons = sorted(row.reasons, key=lambda reason: reason.fits is True)
    return [f"{short_clock(reason.start)} {reason.text}" for reason in reasons]
