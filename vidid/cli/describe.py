"""`vidid describe`"""

from vidid.cli import options as o
from vidid.cli.scripts import checked, deliver, programme
from vidid.cli.staged import Runner
from vidid.deliver.formats import chosen_format, write
from vidid.records import Description


def describe(
    video: o.Video,
    subs: o.Subs = None,
    no_subs: o.NoSubs = False,
    subs_lang: o.SubsLang = None,
    subs_track: o.SubsTrack = None,
    subs_encoding: o.SubsEncoding = None,
    subs_offset: o.SubsOffset = None,
    audio_track: o.AudioTrack = None,
    preset: o.Preset = None,
    ids: o.Ids = None,
    extended: o.Extended = None,
    wpm: o.Wpm = None,
    describer: o.Describer = None,
    describer_model: o.DescriberModel = None,
    script_format: o.Format = None,
    output: o.Output = None,
    start_timecode: o.StartTimecode = None,
    index_dir: o.IndexDir = None,
    device: o.OnDevice = "auto",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    runner = Runner("describe", locals() | {"describe": True})
    script_format = chosen_format(script_format, output)
    video, folder = runner.locate(video)
    target = checked(output, index_dir, [folder], video, subs)
    runner.run(video, folder)
    if script_format:
        script = folder.read("descriptions.jsonl", Description)
        deliver(write(script_format, script, programme(script_format, folder)), target)
    if output or not script_format:
        print(folder.path)
