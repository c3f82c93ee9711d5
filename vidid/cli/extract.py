"""`vidid extract`"""

from vidid.cli import options as o
from vidid.cli.staged import run_one


def extract(
    video: o.Video,
    subs: o.Subs = None,
    no_subs: o.NoSubs = False,
    subs_lang: o.SubsLang = None,
    subs_track: o.SubsTrack = None,
    subs_encoding: o.SubsEncoding = None,
    subs_offset: o.SubsOffset = None,
    audio_track: o.AudioTrack = None,
    preset: o.Preset = None,
    face_rate: o.FaceRate = None,
    person_distance: o.PersonDistance = None,
    image_model: o.ImageModel = None,
    face_model: o.FaceModel = None,
    cast: o.Cast = None,
    index_dir: o.IndexDir = None,
    device: o.OnDevice = "auto",
    force: o.Force = False,
    quiet: o.Quiet = False,
) -> None:
    run_one("extract", locals())
