"""Makes sample.jpg, on which `vidid doctor --benchmark` tries the networks: a face, a figure and a line of writing."""

from PIL import Image, ImageDraw
from skimage import data

from vidid.shipped import shipped

picture = Image.new("RGB", (768, 432), "navy")
picture.paste(Image.fromarray(data.astronaut()).resize((432, 432)))
ImageDraw.Draw(picture).text((600, 216), "Eileen Collins", "white", anchor="mm", font_size=40)
picture.save(shipped("sample.jpg"), quality=80)
