"""How writing on screen bears on which animals are listed as seen. The figures are in docs/linking.md.

python benchmarks/link_slides.py SHARED_FOLDER WORK_FOLDER [development|test]

Each photograph gives three slides. One is captioned with its species, while the narrator speaks of a look-alike.
One has a heading about another animal. One has the species' name and no photograph.
"""

import sys
from collections import Counter
from pathlib import Path

import ffmpeg
import imageio_ffmpeg
import pysubs2
from documentary import photograph
from PIL import Image, ImageDraw, ImageFont, ImageOps

import vidid
from vidid.link.species import Name, related

SIZE, SLIDE_SECONDS = (640, 360), 4
DEVELOPMENT = {
    "bison": ("musk ox", "wolf"),
    "chameleon": ("iguana", "cricket"),
    "crocodile": ("alligator", "zebra"),
    "hedgehog": ("porcupine", "badger"),
    "jaguar": ("leopard", "tapir"),
    "kangaroo": ("wallaby", "dingo"),
    "komodo dragon": ("gecko", "deer"),
    "lemur": ("raccoon", "eagle"),
    "moose": ("caribou", "grizzly"),
    "narwhal": ("beluga", "walrus"),
}
TEST = {
    "cockatoo": ("parakeet", "python"),
    "giraffe": ("okapi", "lion"),
    "koala": ("wombat", "emu"),
    "macaw": ("toucan", "ocelot"),
    "panda": ("black bear", "pheasant"),
    "polar bear": ("brown bear", "puffin"),
    "rabbit": ("chinchilla", "hawk"),
}
"""Each species with a look-alike, and an animal that is nothing like it."""


def slide(words: str, photo: Image.Image | None, is_dark: bool) -> Image.Image:
    canvas = Image.new("RGB", SIZE, "navy" if is_dark else "white")
    font = ImageFont.load_default(36)
    ImageDraw.Draw(canvas).text((40, 16), words, "white" if is_dark else "black", font)
    if photo:
        canvas.paste(ImageOps.contain(photo, (440, 270)), (100, 76))
    return canvas


def compose(part: dict[str, tuple[str, str]], shared: Path, video: Path) -> list[tuple[str, str | None]]:
    """For each slide, its kind and the species that it shows."""
    slides, truth, narration = [], [], pysubs2.SSAFile()
    for kind in ("captioned", "heading about another", "no photograph"):
        for species, (look_alike, other) in part.items():
            photo = None if kind == "no photograph" else photograph(species.replace(" ", "_"), shared)
            words = f"Living near the {other}" if kind == "heading about another" else species.title()
            start = 1000 * SLIDE_SECONDS * len(slides)
            said = f"You may also know the {look_alike}." if kind == "captioned" else "Here is the next of our slides."
            narration.append(pysubs2.SSAEvent(start + 300, start + 3700, said))
            slides.append(slide(words, photo, is_dark=len(slides) % 2 == 1))
            truth.append((kind, photo and species))
    narration.save(str(video.with_suffix(".srt")))
    if not video.exists():
        stills = ffmpeg.input("pipe:", format="rawvideo", pix_fmt="rgb24", s="640x360", r=f"1/{SLIDE_SECONDS}")
        encoding = stills.output(str(video), vf="fps=2", vcodec="libx264", preset="veryfast", pix_fmt="yuv420p")
        encoding.run(imageio_ffmpeg.get_ffmpeg_exe(), input=b"".join(map(Image.Image.tobytes, slides)), quiet=True)
    return truth


def is_true_of(species: str, name: str) -> bool:
    return name == species or related(Name("animal", species), Name("animal", name))


def main(shared: Path, work: Path, name: str) -> None:
    work.mkdir(parents=True, exist_ok=True)
    part, video = DEVELOPMENT if name == "development" else TEST, work / f"{name}.mp4"
    truth = compose(part, shared, video)
    labels = vidid.index(video, describe=False, preset="fast", upgrade=True).labels
    right, wrong = Counter[str](), Counter[str]()
    for number, (kind, species) in enumerate(truth):
        here = {label.entity for label in labels if label.time // SLIDE_SECONDS == number}
        seen = {entity.partition(":")[2].replace("_", " ") for entity in here if entity.startswith("animal:")}
        false = {name for name in seen if not (species and is_true_of(species, name))}
        right[kind] += species in seen
        wrong[kind] += bool(false)
        print(kind, species, sorted(seen), sep="\t", file=sys.stderr)
    for kind in right:
        print(f"{kind}: the species is listed on {right[kind]}, and a wrong one on {wrong[kind]}, of {len(part)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), (sys.argv[3:] or ["test"])[0])
