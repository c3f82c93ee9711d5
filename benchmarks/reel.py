"""A reel of the shared footage, with its subtitles and a list of its cuts, for speed.py.

    python benchmarks/reel.py FOOTAGE_FOLDER REEL.mp4 SECONDS

The clips follow each other whole, at 1280 × 720 and 24 frames a second, and begin again until the reel is full.
"""

import json
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import ffmpeg
import imageio_ffmpeg
import pysubs2

from vidid.media.container import open_container, probe

CUTS = {
    "tos_opening.mp4": "1.467 6.4 13.0 28.233 30.067 33.633 37.8 39.133 41.667 44.667",
    "big_buck_bunny.mp4": "8.475 13.08 16.216 21.855 23.724 25.893 27.961 32.366 42.175 43.844 52.152 56.323",
    "his_girl_friday.mp4": "",
    "tos_battle.webm": """2.167 5.083 6.583 9.208 12.875 29.792 32.833 36.333 37.542 41.125 46.958 48.208 50.125
        51.417 51.917 53.5 56.042 57.417 63.542 65.458 67.417 68.75 70.375""",
    "cockatoo.mp4": "",
    "tos_bridge.mp4": "2.029",
    "from_behind.mp4": "",
}
"""Model-labelled, from the frames on each side of these and of whatever else vidid or PySceneDetect finds."""
FFMPEG = {"cmd": imageio_ffmpeg.get_ffmpeg_exe(), "quiet": True, "overwrite_output": True}


def conform(clip: Path, target: Path) -> float:
    """Returns its length, in whole seconds."""
    with open_container(clip) as container:
        has_sound = bool(container.streams.audio)
    source, seconds = ffmpeg.input(str(clip)), int(probe(clip).duration)
    picture = source.video.filter("fps", 24).filter("scale", 1280, 720, force_original_aspect_ratio="decrease")
    picture = picture.filter("pad", 1280, 720, -1, -1).filter("setsar", 1).filter("tpad", stop=-1, stop_mode="clone")
    sound = source.audio.filter("apad") if has_sound else ffmpeg.input("anullsrc", f="lavfi")
    coding = {"preset": "veryfast", "pix_fmt": "yuv420p", "acodec": "pcm_s16le", "ar": 48000, "ac": 2}
    ffmpeg.output(picture, sound, str(target), t=seconds, **coding).run(**FFMPEG)
    return seconds


def main(footage: Path, reel: Path, seconds: float, scratch: Path) -> None:
    lengths = {name: conform(footage / name, scratch / f"{name}.mov") for name in CUTS}
    start, order, cuts, subtitles = 0.0, [], [], pysubs2.SSAFile()
    for name in cycle(CUTS):
        if start >= seconds:
            break
        order.append(f"file {name}.mov\n")
        cuts += [round(start + cut, 3) for cut in (0.0, *map(float, CUTS[name].split())) if cut < lengths[name]]
        for sidecar in footage.glob(f"{Path(name).stem}.[sv][rt]t"):
            (own := pysubs2.load(str(sidecar))).shift(s=start)
            subtitles += [cue for cue in own if cue.start < 1000 * seconds]
        start += lengths[name]
    (scratch / "order").write_text("".join(order))
    ffmpeg.input(str(scratch / "order"), f="concat").output(str(reel), vcodec="copy", t=seconds).run(**FFMPEG)
    subtitles.save(str(reel.with_suffix(".srt")))
    reel.with_suffix(".cuts.json").write_text(json.dumps([cut for cut in cuts if 0 < cut < seconds]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]), Path(folder))
