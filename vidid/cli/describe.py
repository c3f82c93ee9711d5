"""`vidid describe`"""

from typing import Any

from vidid.cli import options as o
from vidid.cli.delivery import deliver
from vidid.cli.runner import Runner
from vidid.errors import UsageError
from vidid.outputs import Output
from vidid.script.formats import FORMATS, OFFICE, chosen_format
from vidid.store.location import locate
from vidid.view import Index


@o.with_flags(o.SUBTITLES, o.SCRIPT, o.RUNNING)
def describe(
    paths: o.Videos,
    script_format: o.Format = None,
    output: o.Output = None,
    overwrite: o.Overwrite = False,
    **flags: Any,
) -> None:
    runner = Runner("describe", flags | {"describe": True})
    script_format = chosen_format(script_format, output, FORMATS + OFFICE)
    if script_format is None:
        runner.run(paths)
        return
    if len(paths) > 1 or (flags["json"] and not output):
        raise UsageError("--format and -o give one video's script. For many, use `vidid script export` afterwards.")
    video, folder = locate(paths[0], flags["index_dir"], runner.reporter, flags["dry_run"])
    target = Output(output, overwrite, [folder, video, flags["subs"]], flags["index_dir"]) if output else None
    if runner.run(paths, prints=bool(output)) and not flags["dry_run"]:
        deliver(Index(folder).exported(script_format), target)
