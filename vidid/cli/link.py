"""`vidid link`"""

from vidid.cli import options as o
from vidid.cli.staged import run_one


def link(
    video: o.Video,
    subs: o.Subs = None,
    no_subs: o.NoSubs = False,
    subs_lang: o.SubsLang = None,
    subs_track: o.SubsTrack = None,
    subs_encoding: o.SubsEncoding = None,
    subs_offset: o.SubsOffset = None,
    audio_track: o.AudioTrack = None,
    kind: o.Kind = None,
    vocabulary: o.Vocabulary = None,
    inference: o.Infer = None,
    mentions: o.Mentions = None,
    index_dir: o.IndexDir = None,
    device: o.OnDevice = "auto",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    run_one("link", locals())
