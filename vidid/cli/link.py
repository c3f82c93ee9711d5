"""`vidid link`"""

from typing import Any

from vidid.cli import options as o
from vidid.cli.runner import Runner


@o.with_flags(o.SUBTITLES, o.LINKING, o.RUNNING)
def link(paths: o.Videos, **flags: Any) -> None:
    Runner("link", flags).run(paths)
