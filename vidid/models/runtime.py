"""The one place that opens ONNX Runtime sessions, and chooses their device."""

import ctypes
import math
import mmap
import os
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from vidid.errors import DeviceFull, ModelError
from vidid.models import hardware
from vidid.settings import Device
from vidid.shipped import shipped

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
BATCH = {"cpu": 8, "cuda": 32}
"""Rows a call. More gains nothing on a CPU, and costs memory."""
OUT_OF_MEMORY = re.compile(
    r"(?i)out of memory|failed to allocate|ALLOC(?:ATION)?_FAILED|resource allocation failed|CUBLAS failure 3\b"
    r"|smaller than requested bytes"
)
"""As the runtime, CUDA, cuBLAS and cuDNN each put it."""
CUDA_VERSION, LEAST_DRIVER = 13_000, 580
ERRORS_ONLY = 3


@cache
def onnx_runtime() -> Any:
    """It is loaded with the first network, since it reads its environment then, and most commands need none."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("ORT_ENABLE_CUDNN_FLASH_ATTENTION", "0")  # it builds a graph for each length of the cache
    import onnxruntime  # noqa: PLC0415

    onnxruntime.set_default_logger_severity(ERRORS_ONLY)
    return onnxruntime


class Session:
    def __init__(self, path: Path, device: str, threads: int | None = None, spin: bool = False) -> None:
        """With `spin`, its threads wait busily between operators, which pays only where those are tiny."""
        self.path, self.device, self._batch = path, device, BATCH[device]
        ort = onnx_runtime()
        options = ort.SessionOptions()
        options.log_severity_level = ERRORS_ONLY
        options.intra_op_num_threads = threads or hardware.threads()
        # Each session has its own threads, which must not burn a core that another session or the decoder needs.
        options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spin)))
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # The default searches for convolution kernels anew at each input shape, and may pick other ones.
        cuda = (CUDA, {"cudnn_conv_algo_search": "HEURISTIC"})
        with self._explained():
            self._session = ort.InferenceSession(
                path, options, providers=[cuda, CPU] if device == "cuda" else [CPU], enable_fallback=False
            )
        # The runtime lists CUDA even where it cannot load, and then quietly leaves it out of the session.
        if device == "cuda" and CUDA not in self._session.get_providers():
            raise ModelError("the CUDA libraries did not load")

    @property
    def inputs(self) -> list[Any]:
        return self._session.get_inputs()

    @property
    def metadata(self) -> dict[str, str]:
        return self._session.get_modelmeta().custom_metadata_map

    def run(self, feed: dict[str, NDArray[Any]]) -> Sequence[NDArray[Any]]:
        with self._explained():
            return self._session.run(None, feed)

    def run_rows(self, name: str, rows: NDArray[Any]) -> NDArray[Any]:
        """The first output for any number of rows, in batches that halve when the GPU's memory runs short.

        On a GPU a batch is padded to a power of two, since each new shape makes the runtime plan anew.
        """
        results, done = [], 0
        while done < len(rows):
            batch = rows[done : done + self._batch]
            size = 1 << (len(batch) - 1).bit_length() if self.device == "cuda" else len(batch)
            try:
                results.append(self.run({name: batch[np.minimum(np.arange(size), len(batch) - 1)]})[0][: len(batch)])
                done += len(batch)
            except DeviceFull:
                if size == 1:
                    raise
                self._batch = size // 2
        return np.concatenate(results)

    def run_keeping(self, feed: dict[str, Any]) -> tuple[NDArray[Any], list[Any]]:
        """Return the last output as an array. The others stay on the device, and can be fed back in."""
        with self._explained():
            binding = self._session.io_binding()
            for name, value in feed.items():
                bind = binding.bind_cpu_input if isinstance(value, np.ndarray) else binding.bind_ortvalue_input
                bind(name, value)
            *kept, last = self._session.get_outputs()
            for output in kept:
                binding.bind_output(output.name, self.device)
            binding.bind_output(last.name, "cpu")
            self._session.run_with_iobinding(binding)
            *values, result = binding.get_outputs()
            return result.numpy(), values

    def run_cached(self, feed: dict[str, NDArray[Any]], cache: "Cache", rows: range) -> NDArray[Any]:
        """Return the last output. Each `past` input and its `present` output are these rows of the cache."""
        with self._explained():
            binding = self._session.io_binding()
            for name, value in feed.items():
                binding.bind_cpu_input(name, value)
            for name, place in cache.places(rows):
                binding.bind_input(name, self.device, 0, *place)
                binding.bind_output(name.replace("past", "present"), self.device, 0, *place)
            binding.bind_output(self._session.get_outputs()[-1].name, "cpu")
            self._session.run_with_iobinding(binding)
            return binding.get_outputs()[-1].numpy()

    def zeros(self, shape: Sequence[int], element: type[np.generic]) -> Any:
        """On the device. On a CPU, only the pages that are written take memory."""
        pages = mmap.mmap(-1, math.prod(shape) * np.dtype(element).itemsize, access=mmap.ACCESS_COPY)
        with self._explained():
            return onnx_runtime().OrtValue.ortvalue_from_numpy(np.ndarray(shape, element, pages), self.device)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the runtime's exceptions share no base class
            cause = " ".join(str(error).split())
            if self.device == "cuda" and OUT_OF_MEMORY.search(cause):
                advice = "Free some, use fewer --jobs, or give --device cpu. The run will go on from where it stopped."
                raise DeviceFull(f"the GPU is out of memory. {advice}") from error
            raise ModelError(f"{self.path} failed on the {self.device}: {cause}") from error


class Cache:
    """A decoder's keys and values, for some rows of so many tokens. It stays on the device and is never copied."""

    def __init__(self, decoder: Session, rows: int, tokens: int) -> None:
        names, self._element, self._row_shape = self._layout(decoder, tokens)
        self._values = {name: decoder.zeros((rows, *self._row_shape), self._element) for name in names}

    @classmethod
    def row_bytes(cls, decoder: Session, tokens: int) -> int:
        names, element, shape = cls._layout(decoder, tokens)
        return len(names) * math.prod(shape) * np.dtype(element).itemsize

    def places(self, rows: range) -> Iterator[tuple[str, tuple[Any, ...]]]:
        """For each `past` input: the element type, shape and address of these rows."""
        offset = rows.start * math.prod(self._row_shape) * np.dtype(self._element).itemsize
        for name, value in self._values.items():
            yield name, (self._element, (len(rows), *self._row_shape), value.data_ptr() + offset)

    @staticmethod
    def _layout(decoder: Session, tokens: int) -> tuple[list[str], type[np.generic], tuple[int, int, int]]:
        past = [item for item in decoder.inputs if item.name.startswith("past.")]
        _, heads, _, size = past[0].shape
        element = np.float16 if "float16" in past[0].type else np.float32
        return [item.name for item in past], element, (heads, tokens, size)


def choose_device(wanted: Device) -> tuple[str, str | None]:
    """The device to use, and why that is not CUDA if CUDA was tried."""
    if wanted == "cpu":
        return "cpu", None
    obstacle = _cuda_obstacle()
    if obstacle and wanted == "cuda":
        raise ModelError(f"--device cuda cannot be used: {obstacle}. Use --device cpu, or see `vidid doctor`.")
    return ("cpu" if obstacle else "cuda"), obstacle


def installed_packages() -> dict[str, str]:
    """The ONNX Runtime distributions present, with versions. More than one means a broken install."""
    named = ((package.name or "", package) for package in metadata.distributions())
    variants = {"", "-gpu", "-directml", "-openvino", "-qnn", "-rocm", "-migraphx"}
    runtimes = {f"onnxruntime{variant}" for variant in variants}
    return {name: package.version for name, package in named if name.replace("_", "-") in runtimes}


def _cuda_obstacle() -> str | None:
    ort = onnx_runtime()
    if CUDA not in ort.get_available_providers():
        return "this build of ONNX Runtime has no CUDA support"
    try:
        ctypes.CDLL(hardware.DRIVER).cuDriverGetVersion(ctypes.byref(version := ctypes.c_int()))
    except OSError:
        return "no NVIDIA driver is installed"
    if 0 < version.value < CUDA_VERSION and getattr(ort, "cuda_version", "13").startswith("13"):
        return f"the NVIDIA driver is too old for CUDA 13; update it to {LEAST_DRIVER} or later"
    with _native_log() as log:
        try:
            with redirect_stdout(sys.stderr):
                ort.preload_dlls()
            Session(shipped("retinaface.onnx"), "cuda").run({"x:0": np.zeros((1, 64, 64, 3), np.float32)})
        except ModelError as error:
            log.seek(0)
            detail = " ".join(log.read().decode(errors="replace").split())[:300]
            return f"{error} ({detail}); the `cuda` extra installs the libraries"
    return None


@contextmanager
def _native_log() -> Iterator[IO[bytes]]:
    """Catch standard error at the descriptor, where the runtime says which library it could not load."""
    saved = os.dup(2)
    with tempfile.TemporaryFile() as log:
        os.dup2(log.fileno(), 2)
        try:
            yield log
        finally:
            sys.stderr.flush()
            os.dup2(saved, 2)
            os.close(saved)
