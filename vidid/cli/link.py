"""`vidid link`"""

from typing import Any

from vidid.cli import options as o
from vidid.cli.runner import run_one


@o.with_flags(o.SUBTITLES, o.LINKING)
def link(video: o.Video, **flags: Any) -> None:
    run_one("link", video, flags)
