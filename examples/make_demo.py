"""Compose demo.mp4 and demo.srt from public-domain pictures that ship in scikit-image and matplotlib.

    python examples/make_demo.py [FOLDER]

astronaut: Eileen Collins, by NASA. rocket: the DSCOVR launch, by SpaceX. grace_hopper: Grace Hopper, by the
US Navy. All three are in the public domain. chelsea: a cat, by Stefan van der Walt, CC0.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import ffmpeg
import imageio_ffmpeg
import pysubs2
from matplotlib import cbook
from PIL import Image, ImageOps
from skimage import data

SIZE, RATE = (640, 480), 24
ZOOM = 0.08
"""Each shot closes in by this share, so that no two frames are the same."""

CUES = [
    (0.2, 1.4, "Ready when you are."),
    (9.2, 10.4, "Has anyone fed the cat?"),
    (18.4, 19.8, "It is time to go."),
]


def shots() -> list[tuple[Image.Image, float]]:
    astronaut = Image.fromarray(data.astronaut())
    with cbook.get_sample_data("grace_hopper.jpg") as file:
        admiral = Image.open(file).convert("RGB")
    return [
        (astronaut.crop((0, 0, 512, 384)), 5),
        (admiral.crop((0, 30, 512, 414)), 5),
        (Image.fromarray(data.chelsea()), 4),
        (ImageOps.mirror(astronaut.crop((60, 10, 420, 280))), 6),
        (Image.fromarray(data.rocket()), 4),
    ]


def frames() -> Iterator[bytes]:
    for picture, seconds in shots():
        still = ImageOps.fit(picture, SIZE, Image.Resampling.LANCZOS)
        count = round(seconds * RATE)
        for index in range(count):
            x, y = (side * ZOOM / 2 * index / count for side in SIZE)
            yield still.resize(SIZE, Image.Resampling.BICUBIC, (x, y, SIZE[0] - x, SIZE[1] - y)).tobytes()


def main(folder: Path) -> None:
    (
        ffmpeg.input("pipe:", format="rawvideo", pix_fmt="rgb24", s="{}x{}".format(*SIZE), r=RATE)
        .output(str(folder / "demo.mp4"), vcodec="libx264", crf=27, pix_fmt="yuv420p", movflags="+faststart")
        .run(imageio_ffmpeg.get_ffmpeg_exe(), input=b"".join(frames()), overwrite_output=True, quiet=True)
    )
    subtitles = pysubs2.SSAFile()
    subtitles.extend(pysubs2.SSAEvent(round(a * 1000), round(b * 1000), text) for a, b, text in CUES)
    subtitles.save(str(folder / "demo.srt"))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
