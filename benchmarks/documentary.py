"""Compose a documentary, its subtitles and its labels from a narration file in documentaries/.

Each line is one shot and its cue: `PICTURE [VIEW] | narration`, with mentions written `[the bull|giraffe]`.
PICTURE is a species, two joined by +, or `empty SPECIES` for a corner of that photograph with no animal in it.
VIEW is close, dim (dark and blurred) or small (a third of the picture's width, on an empty background).
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import ffmpeg
import imageio_ffmpeg
import pysubs2
from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from vidid.media.video import read_frames
from vidid.records import Mention

SIZE, RATE, SHOT_SECONDS = (640, 360), 5, 4
MENTION = re.compile(r"\[([^|\]]+)\|(\w+)\]")
FOOTAGE = {"cockatoo": ("cockatoo.mp4", 0.5), "rabbit": ("big_buck_bunny.mp4", 46)}
EMPTY = {
    "giraffe": (0, 0.1, 0.4, 0.9), "crocodile": (0, 0.65, 0.55, 1), "hedgehog": (0.2, 0.8, 0.7, 1),
    "bison": (0, 0.76, 0.55, 1), "koala": (0, 0, 1, 0.22), "polar_bear": (0, 0, 0.8, 0.3),
    "lemur": (0.6, 0, 1, 0.4), "jaguar": (0.3, 0, 1, 0.28), "macaw": (0.6, 0, 1, 0.25),
    "chameleon": (0.5, 0.7, 0.7, 1), "komodo_dragon": (0, 0.65, 0.42, 1), "kangaroo": (0.58, 0, 1, 0.45),
    "moose": (0, 0, 0.5, 0.28), "narwhal": (0, 0, 0.8, 0.33), "panda": (0.75, 0, 1, 0.4),
    "cockatoo": (0.7, 0, 1, 0.3), "rabbit": (0.55, 0.3, 1, 0.8),
}  # fmt: skip


@dataclass(frozen=True)
class Documentary:
    video: Path
    shown: list[set[str]]
    """The entities in each shot."""
    mentions: list[Mention]


def photograph(species: str, shared: Path) -> Image.Image:
    if species in FOOTAGE:
        name, time = FOOTAGE[species]
        return next(frame for frame in read_frames(shared / "footage" / name, print) if frame.time >= time).picture()
    return Image.open(next((shared / "animals").glob(f"*{species}.webp"))).convert("RGB")


def picture(words: list[str], shared: Path) -> Image.Image:
    def empty(species: str) -> Image.Image:
        whole = photograph(species, shared)
        box = [round(edge * side) for edge, side in zip(EMPTY[species], whole.size * 2, strict=True)]
        return ImageOps.fit(whole.crop(box), SIZE)

    if words[0] == "empty":
        return empty(words[1])
    if "+" in words[0]:
        both = Image.new("RGB", SIZE)
        for side, species in enumerate(words[0].split("+")):
            both.paste(ImageOps.fit(photograph(species, shared), (SIZE[0] // 2, SIZE[1])), (side * SIZE[0] // 2, 0))
        return both
    whole, view = photograph(words[0], shared), words[1] if words[1:] else ""
    if view == "small":
        background = empty(words[0])
        background.paste(ImageOps.contain(whole, (SIZE[0] // 3, SIZE[1] // 2)), (SIZE[0] * 3 // 5, SIZE[1] * 2 // 5))
        return background
    fitted = ImageOps.fit(whole, SIZE, bleed=0.25 if view == "close" else 0)
    if view == "dim":
        return ImageOps.mirror(ImageEnhance.Brightness(fitted.filter(ImageFilter.GaussianBlur(4))).enhance(0.4))
    return fitted


def mentions(number: int, narration: str) -> Iterator[Mention]:
    start = SHOT_SECONDS * number
    for found in MENTION.finditer(narration):
        offset = len(MENTION.sub(r"\1", narration[: found.start()]))
        span = (offset, offset + len(found[1]))
        yield Mention(number, start + 0.3, start + SHOT_SECONDS - 0.3, found[1], span, f"animal:{found[2]}", 1.0)


def compose(part: str, shared: Path, folder: Path) -> Documentary:
    """The video is made only if the folder lacks it."""
    text = (Path(__file__).parent / "documentaries" / f"{part}.txt").read_text("utf-8")
    rows = [line.split(" | ") for line in text.splitlines() if not line.startswith("#")]
    video, subtitles = folder / f"{part}.mp4", pysubs2.SSAFile()
    for number, (_, narration) in enumerate(rows):
        start = 1000 * SHOT_SECONDS * number
        subtitles.append(
            pysubs2.SSAEvent(start + 300, start + 1000 * SHOT_SECONDS - 300, MENTION.sub(r"\1", narration))
        )
    folder.mkdir(parents=True, exist_ok=True)
    subtitles.save(str(video.with_suffix(".srt")))
    if not video.exists():
        stills = b"".join(picture(shot.split(), shared).tobytes() for shot, _ in rows)
        (
            ffmpeg.input("pipe:", format="rawvideo", pix_fmt="rgb24", s="{}x{}".format(*SIZE), r=f"1/{SHOT_SECONDS}")
            .output(str(video), vf=f"fps={RATE}", vcodec="libx264", preset="veryfast", pix_fmt="yuv420p")
            .run(imageio_ffmpeg.get_ffmpeg_exe(), input=stills, quiet=True)
        )
    shown = [{f"animal:{name}" for name in shot.split()[0].split("+") if name != "empty"} for shot, _ in rows]
    return Documentary(video, shown, [each for number, row in enumerate(rows) for each in mentions(number, row[1])])
