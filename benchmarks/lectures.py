"""Compose slide lectures and news pieces whose writing is known exactly.

    python benchmarks/lectures.py HALF FOOTAGE VIDEO_FOLDER [NAME...]

Each plan in writing/HALF/plans/ gives a silent video and its subtitles in VIDEO_FOLDER, and its truth in writing/HALF/.
Nothing is random, so a plan always gives the same pictures. The fonts are in Debian's fonts-dejavu, fonts-liberation,
fonts-lato, fonts-open-sans and fonts-crosextra-carlito. All names in the plans are invented.
"""

import argparse
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Literal

import av
import msgspec
import pysubs2
from msgspec import Struct
from PIL import Image, ImageDraw, ImageFont
from writing_truth import FOLDER, HALVES, NameCaption, Needs, Truth, Writing, write_json

from vidid.media.video import read_frames

WIDTH, HEIGHT = 1280, 720
FRAME_RATE = 10
TICKER_PIXELS_A_SECOND = 130
FACE_FROM_TOP = 0.38
"""Where a face sits in its crop, as a share of the crop's height."""
FOOTAGE_CREDIT = "Faces from Tears of Steel (© Blender Foundation, CC BY 3.0) and His Girl Friday (public domain)"

Pixels = tuple[int, int, int, int]


class Panel(Struct, tag="panel"):
    start: float
    end: float
    box: Pixels
    colour: str

    def phase(self, time: float) -> float:
        return 0

    def draw(self, canvas: Image.Image, time: float, footage: Path) -> None:
        canvas.paste(self.colour, self.box)


class Clip(Struct, tag="clip", omit_defaults=True):
    """A stretch of footage, cropped around a point, that plays forwards and backwards in a box."""

    start: float
    end: float
    box: Pixels
    file: str
    stretch: tuple[float, float]
    point: tuple[float, float]
    crop_height: float
    """As a share of the footage's height."""
    name: str | None = None
    """Of the person whose face is at the point, as a caption gives it."""
    role: str = ""

    def phase(self, time: float) -> float:
        return time

    def draw(self, canvas: Image.Image, time: float, footage: Path) -> None:
        frames = frames_of(footage / self.file, self.stretch)
        loop = frames + frames[-2:0:-1]
        frame = loop[round((time - self.start) * FRAME_RATE) % len(loop)]
        left, top, right, bottom = self.box
        picture = frame.resize((right - left, bottom - top), Image.Resampling.BILINEAR, self.crop(frame))
        canvas.paste(picture, (left, top))

    def crop(self, frame: Image.Image) -> tuple[float, float, float, float]:
        left, top, right, bottom = self.box
        height = self.crop_height * frame.height
        width = height * (right - left) / (bottom - top)
        x = min(max(self.point[0] * frame.width - width / 2, 0), frame.width - width)
        y = min(max(self.point[1] * frame.height - height * FACE_FROM_TOP, 0), frame.height - height)
        return x, y, x + width, y + height

    def point_on_screen(self, footage: Path) -> tuple[float, float]:
        frame = frames_of(footage / self.file, self.stretch)[0]
        x0, y0, x1, y1 = self.crop(frame)
        left, top, right, bottom = self.box
        x = left + (self.point[0] * frame.width - x0) / (x1 - x0) * (right - left)
        y = top + (self.point[1] * frame.height - y0) / (y1 - y0) * (bottom - top)
        return round(x / WIDTH, 3), round(y / HEIGHT, 3)


class Text(Writing, tag="text", kw_only=True):
    at: tuple[int, int]
    font: str
    size: int
    colour: str
    centred: bool = False
    bullet: str = ""
    animation: Literal["none", "typed", "wiped", "slid", "faded", "crawled"] = "none"

    def phase(self, time: float) -> float:
        """How much of it has come in. For a ticker, the time."""
        if self.animation == "crawled":
            return time
        return min(1.0, (time - self.start) / self.entrance) if self.entrance else 1.0

    def draw(self, canvas: Image.Image, time: float, footage: Path) -> None:
        share = self.phase(time)
        text = f"{self.bullet}  " + self.text.replace("\n", "\n    ") if self.bullet else self.text
        x, y = self.at
        mask = letters(text, self.font, self.size)
        if self.centred:
            x -= mask.width // 2
        if self.animation == "typed":
            mask = letters(text[: round(len(text) * share)], self.font, self.size)
        elif self.animation == "wiped":
            mask = mask.crop((0, 0, round(mask.width * share), mask.height))
        elif self.animation == "slid":
            x -= round((x + mask.width) * (1 - share))
        elif self.animation == "faded":
            mask = mask.point(lambda level: round(level * share))
        elif self.animation == "crawled":
            x -= round((time - self.start) * TICKER_PIXELS_A_SECOND)
        canvas.paste(self.colour, (x, y), mask)


class Plan(Struct, forbid_unknown_fields=True):
    needs: Needs
    why: str
    layers: list[Panel | Clip | Text]
    """From the back to the front."""
    cues: list[tuple[float, float, str]]


@cache
def letters(text: str, font_file: str, size: int) -> Image.Image:
    font = ImageFont.truetype(font_file, size)
    spacing = size // 3
    _, _, width, height = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, font, spacing=spacing)
    mask = Image.new("L", (int(width) + 1, int(height) + 1))
    ImageDraw.Draw(mask).text((0, 0), text, 255, font, spacing=spacing)
    return mask


@cache
def frames_of(video: Path, stretch: tuple[float, float]) -> list[Image.Image]:
    start, end = stretch
    pictures: list[Image.Image] = []
    for frame in takewhile(lambda frame: frame.time < end, read_frames(video, print, seek=start)):
        if frame.time >= start + len(pictures) / FRAME_RATE:
            pictures.append(frame.picture())
    return pictures


def write_video(plan: Plan, footage: Path, path: Path) -> None:
    duration = max(layer.end for layer in plan.layers)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", FRAME_RATE, {"preset": "ultrafast", "crf": "25", "threads": "1"})
        stream.width, stream.height, stream.pix_fmt = WIDTH, HEIGHT, "yuv420p"
        drawn = None
        for number in range(round(duration * FRAME_RATE)):
            time = number / FRAME_RATE
            layers = [layer for layer in plan.layers if layer.start <= time < layer.end]
            phases = [(layer, layer.phase(time)) for layer in layers]
            if phases != drawn:
                canvas = Image.new("RGB", (WIDTH, HEIGHT))
                for layer in layers:
                    layer.draw(canvas, time, footage)
                frame = av.VideoFrame.from_image(canvas).reformat(format="yuv420p")
                drawn = phases
            frame.pts = number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def write_subtitles(plan: Plan, path: Path) -> None:
    subtitles = pysubs2.SSAFile()
    for start, end, text in plan.cues:
        subtitles.append(pysubs2.SSAEvent(start=round(start * 1000), end=round(end * 1000), text=text))
    subtitles.save(str(path))


def truth_of(plan: Plan, footage: Path) -> Truth:
    writing = [
        Writing(" ".join(text.text.split()), text.start, text.end, text.kind, text.matters, text.said, text.entrance)
        for text in plan.layers
        if isinstance(text, Text)
    ]
    clips = [clip for clip in plan.layers if isinstance(clip, Clip)]
    captions = [
        NameCaption(name.text, clip.role, round((name.start + name.end) / 2, 1), *clip.point_on_screen(footage))
        for clip in clips
        for name in writing
        if name.text == clip.name and clip.start <= name.start < clip.end
    ]
    credit = FOOTAGE_CREDIT if clips else "This project"
    return Truth("Composed by benchmarks/lectures.py", credit, plan.needs, plan.why, writing, captions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("half", choices=HALVES)
    parser.add_argument("footage", type=Path)
    parser.add_argument("videos", type=Path)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    arguments.videos.mkdir(parents=True, exist_ok=True)
    for path in sorted((FOLDER / arguments.half / "plans").glob("*.json")):
        if arguments.names and path.stem not in arguments.names:
            continue
        plan = msgspec.json.decode(path.read_bytes(), type=Plan)
        video = arguments.videos / f"{path.stem}.mp4"
        write_video(plan, arguments.footage, video)
        write_subtitles(plan, video.with_suffix(".en.vtt"))
        write_json(FOLDER / arguments.half / path.name, truth_of(plan, arguments.footage))
        print(video)


if __name__ == "__main__":
    main()
