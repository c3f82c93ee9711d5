"""`vidid describe`"""

from typing import Any

from vidid.cli import options as o
from vidid.cli.delivery import checked, deliver
from vidid.cli.runner import Runner
from vidid.documents import programme
from vidid.records import Description
from vidid.script.formats import FORMATS, OFFICE, chosen_format, exported
from vidid.store import layout


@o.with_flags(o.SUBTITLES, o.SCRIPT)
def describe(video: o.Video, script_format: o.Format = None, output: o.Output = None, **flags: Any) -> None:
    runner = Runner("describe", flags | {"describe": True})
    script_format = chosen_format(script_format, output, FORMATS + OFFICE)
    video, folder = runner.locate(video)
    target = checked(output, flags["index_dir"], [folder], video, flags["subs"])
    runner.run(video, folder)
    if script_format:
        script = folder.read(layout.DESCRIPTIONS, Description)
        deliver(exported(script_format, script, programme(script_format, folder)), target)
    if output or not script_format:
        print(folder.path)
