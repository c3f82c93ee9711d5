"""From a decoded frame to a picture as it is displayed, and to a sketch."""

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from vidid.media.colour import HLG, PQ, ordinary

PICTURE_SIDE = 1280
"""The longer side, at most, of the pictures that faces are cut from."""
SKETCH_SIZE = (48, 27)
"""Small enough that grain and slight motion average out."""
SKETCH_POINTS = 4
"""A sketch's pixel is the mean of this many points each way, which is far quicker than of all that it covers."""

Sketch = NDArray[np.int16]


class Scaler:
    """FFmpeg's scalers, kept from frame to frame because they are slow to set up."""

    def __init__(self) -> None:
        self._small, self._large = VideoReformatter(), VideoReformatter()

    def sketch(self, frame: VideoFrame) -> Sketch:
        width, height = (SKETCH_POINTS * side for side in SKETCH_SIZE)
        points = _rgb(self._small, frame, width, height, "POINT")
        rows = points.reshape(SKETCH_SIZE[1], SKETCH_POINTS, -1).sum(axis=1, dtype=np.int16)
        cells = rows.reshape(*SKETCH_SIZE[::-1], SKETCH_POINTS, 3)
        return sum(cells[:, :, k] for k in range(SKETCH_POINTS)) // SKETCH_POINTS**2  # type: ignore[return-value]

    def picture(self, frame: VideoFrame, pixel_aspect: float) -> Image.Image:
        sides = (frame.width * pixel_aspect, frame.height)
        scale = min(1.0, PICTURE_SIDE / max(sides))
        width, height = (max(2, round(side * scale)) for side in sides)
        if frame.interlaced_frame:  # one field, since the other is of another moment
            field = _rgb(self._large, frame, width, frame.height, "BILINEAR")[::2]
            picture = Image.fromarray(field).resize((width, height), Image.Resampling.BICUBIC)
        else:
            picture = Image.fromarray(np.ascontiguousarray(_rgb(self._large, frame, width, height, "BILINEAR")))
        return picture.rotate(frame.rotation, expand=True) if frame.rotation else picture


def _rgb(scaler: VideoReformatter, frame: VideoFrame, width: int, height: int, method: str) -> NDArray[np.uint8]:
    is_hdr = frame.color_trc in (PQ, HLG)
    scaled = scaler.reformat(frame, width, height, "rgb48le" if is_hdr else "rgb24", interpolation=method, threads=1)
    return ordinary(scaled.to_ndarray(), frame.color_trc) if is_hdr else scaled.to_ndarray()  # type: ignore[arg-type,return-value]
