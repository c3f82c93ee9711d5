"""Groups the face tracks into people, and labels them."""

from vidid.link.name_captions import captioned
from vidid.models.registry import SIGLIP
from vidid.people.beings import being, human_figures
from vidid.people.characters import find_people
from vidid.people.clustering import CaptionName
from vidid.people.labels import visible_features
from vidid.people.likeness import Metric, is_drawn
from vidid.stages.job import Job
from vidid.store import layout


def run(job: Job) -> None:
    tracks, siglip = job.read(layout.FACE_TRACKS), job.model(SIGLIP)
    vectors = job.read(layout.TRACK_VECTORS), job.read(layout.RECOGNISER_VECTORS)
    sure_last = sorted(captioned(job.read(layout.TEXT), tracks), key=lambda caption: caption.is_sure)
    names = {caption.track.id: CaptionName(caption.key, caption.is_sure) for caption in sure_last}
    with job.reporter.task("Telling people apart"):
        tracks, people = find_people(tracks, *vectors, job.settings.person_distance, siglip, job.picture, names)
    job.write(layout.FOUND_TRACKS, tracks)
    job.write(layout.FOUND_PEOPLE, people)


def prepare(job: Job) -> None:
    """Each of these embeds its phrases on first use, whatever it is asked about."""
    siglip = job.model(SIGLIP)
    crops = siglip.phrases(["a face", "a head and shoulders"])
    being(crops, siglip)
    human_figures(crops, [1, 1], siglip)
    visible_features(crops, crops, True, siglip)
    is_drawn(crops[None], siglip)
    Metric.plain(siglip)
