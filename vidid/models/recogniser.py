"""A face recogniser, SFace or another in the usual 112×112 five-point convention."""

from collections.abc import Sequence
from pathlib import Path

import huggingface_hub
import numpy as np
import onnx
from PIL import Image

from vidid.errors import ModelError
from vidid.models.cache import cache_root
from vidid.models.runtime import Session
from vidid.vectors import Vectors, unit

SIDE = 112


class Recogniser:
    def __init__(self, place: Path, device: str) -> None:
        """`place` is a file, a folder or a hub id."""
        model = place.as_posix()
        sessions = (Session(path, device) for path in _candidates(model))
        session = next((each for each in sessions if each.inputs[0].shape[1:] == [3, SIDE, SIDE]), None)
        if session is None:
            raise ModelError(f"{model}: no face recogniser, which must be an ONNX file with a 3×{SIDE}×{SIDE} input")
        self._session = session
        # OpenCV's FaceRecognizerSF gives SFace RGB in 0..255, which it scales in its first operators.
        # ArcFace and AuraFace expect that done.
        first = {node.op_type for node in onnx.load(session.path, load_external_data=False).graph.node[:4]}
        self._scales_itself = "Sub" in first and bool(first & {"Mul", "Div"})

    def __call__(self, aligned: Sequence[Image.Image]) -> Vectors:
        """One at a time, since some have a batch size of 1."""
        pixels = np.stack([np.asarray(each, np.float32) for each in aligned]).transpose(0, 3, 1, 2)
        pixels = pixels if self._scales_itself else pixels / np.float32(127.5) - 1
        name = self._session.inputs[0].name
        return unit(np.stack([self._session.run({name: each[None].copy()})[0].ravel() for each in pixels]))


def _candidates(model: str) -> list[Path]:
    """A repository may hold detectors and quantised copies too, which have longer names."""
    path = Path(model)
    if not path.is_absolute():
        path = cache_root() / "recognisers" / model.replace("/", "--")
        if not any(path.rglob("*.onnx")):
            try:
                huggingface_hub.snapshot_download(model, allow_patterns="*.onnx", local_dir=path)
            except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the OS's
                raise ModelError(f"{model}: is not a file, and cannot be downloaded. Check the name.") from error
    return sorted(path.rglob("*.onnx"), key=lambda each: (len(each.name), each)) if path.is_dir() else [path]
