"""`vidid extract`"""

from typing import Any

from vidid.cli import options as o
from vidid.cli.runner import Runner


@o.with_flags(o.SUBTITLES, o.PEOPLE, o.RUNNING)
def extract(paths: o.Videos, **flags: Any) -> None:
    Runner("extract", flags).run(paths)
