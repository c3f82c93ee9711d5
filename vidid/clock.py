"""Times on the player's clock, as people and files write them."""

import re

TIME = r"(?:\d+:){0,2}\d+(?:[.,]\d+)?"
"""90, 1:30 or 00:01:30,000."""


def parse_time(text: str) -> float | None:
    """Seconds; None if it is no time. Some files part every field alike, as in 00.01.30.000 and 00:01:30:000."""
    if fields := re.fullmatch(r"(\d+)[:.](\d+)[:.](\d+)[:.,](\d+)", text, re.ASCII):
        text = "{}:{}:{}.{}".format(*fields.groups())
    if not re.fullmatch(TIME, text, re.ASCII):
        return None
    return round(sum(float(part) * 60**k for k, part in enumerate(reversed(text.replace(",", ".").split(":")))), 6)


def clock(seconds: float, decimal: str = ".") -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}{decimal}{milliseconds % 1000:03}"


def tenths_clock(seconds: float) -> str:
    """ "2:05.3", as the review page shows a time."""
    whole, tenths = divmod(int(seconds * 10 + 0.5), 10)
    return f"{short_clock(whole)}.{tenths}"


def short_clock(seconds: float) -> str:
    """ "1:05", or "1:01:05"."""
    time = clock(int(seconds))[:-4].removeprefix("00:")
    return time.removeprefix("0")
