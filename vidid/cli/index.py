"""`vidid index`"""

from typing import Annotated, Any

from typer import Option

from vidid.cli import options as o
from vidid.cli.runner import Runner

Describe = Annotated[
    bool | None, Option("--describe/--no-describe", help="Write the script too.", rich_help_panel="Script")
]


@o.with_flags(o.SUBTITLES, o.PEOPLE, o.LINKING, o.SCRIPT, o.RUNNING)
def index(paths: o.Videos, describe: Describe = None, **flags: Any) -> None:
    Runner("index", flags | {"describe": describe}).run(paths)
