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
OUT_OF_MEMORY = re.compile(
    r"(?i)out of memory|failed to allocate|ALLOC(?:ATION)?_FAILED|resource allocation failed|CUBLAS failure 3\b"
    r"|smaller than requested bytes|bad.alloc"
)
"""As the runtime, CUDA, cuBLAS and cuDNN each put it."""
HEAVY = re.compile("Conv|MatMul|Gemm|Attention|Norm|Softmax|Resize|Pool|Gelu")
CUDA_VERSION, LEAST_DRIVER = 13_000, 580
ERRORS_ONLY, FATAL_ONLY = 3, 4
"""Levels of the runtime's log. A session's errors are raised too, and so are said in our words."""


@cache
def onnx_runtime() -> Any:
    """It is loaded with the first network, since it reads its environment then, and most commands need none."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("ORT_ENABLE_CUDNN_FLASH_ATTENTION", "0")  # it builds a graph for each length of the cache
    import onnxruntime  # noqa: PLC0415

    onnxruntime.set_default_logger_severity(ERRORS_ONLY)
    return onnxruntime


class Session:
    def __init__(
        self, path: Path, device: str, threads: int | None = None, spin: bool = False, is_inspected: bool = False
    ) -> None:
        """With `spin`, its threads wait busily between operators, which pays only where those are tiny."""
        self.path, self.device = path, device
        ort = onnx_runtime()
        options = ort.SessionOptions()
        options.log_severity_level = FATAL_ONLY
        options.intra_op_num_threads = threads or hardware.threads()
        # Each session has its own threads, which must not burn a core that another session or the decoder needs.
        options.add_session_config_entry("session.intra_op.allow_spinning", str(int(spin)))
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.add_session_config_entry("session.record_ep_graph_assignment_info", str(int(is_inspected)))
        providers = [(CUDA, _cuda_options()), CPU] if device == "cuda" else [CPU]
        with self._explained():
            self._session = ort.InferenceSession(path, options, providers=providers, enable_fallback=False)
        # The runtime lists CUDA even where it cannot load, and then quietly leaves it out of the session.
        if device == "cuda" and CUDA not in self._session.get_providers():
            raise ModelError("the CUDA libraries did not load")

    @property
    def inputs(self) -> list[Any]:
        return self._session.get_inputs()

    @property
    def metadata(self) -> dict[str, str]:
        return self._session.get_modelmeta().custom_metadata_map

    @property
    def operators_on_cpu(self) -> set[str]:
        """Of a session that `is_inspected`."""
        parts = self._session.get_provider_graph_assignment_info()
        return {node.op_type for part in parts if part.ep_name == CPU for node in part.get_nodes()}

    def run(self, feed: dict[str, NDArray[Any]]) -> Sequence[NDArray[Any]]:
        with self._explained():
            return self._session.run(None, feed)

    def run_kept(self, feed: dict[str, NDArray[Any]]) -> dict[str, Any]:
        """The outputs stay on the device, to be fed to `run_cached`."""
        with self._explained():
            binding, names = self._bound(feed), [output.name for output in self._session.get_outputs()]
            for name in names:
                binding.bind_output(name, self.device)
            self._session.run_with_iobinding(binding)
            return dict(zip(names, binding.get_outputs(), strict=True))

    def run_cached(self, feed: dict[str, Any], cache: "Cache", rows: range, output: str = "logits") -> NDArray[Any]:
        """Only this output leaves the device. Each `past` input and its `present` are these rows of the cache."""
        with self._explained():
            binding = self._bound(feed)
            for name, place in cache.places(rows):
                binding.bind_input(name, self.device, 0, *place)
                binding.bind_output(name.replace("past", "present"), self.device, 0, *place)
            binding.bind_output(output, "cpu")
            self._session.run_with_iobinding(binding)
            return binding.get_outputs()[-1].numpy()

    def _bound(self, feed: dict[str, Any]) -> Any:
        binding = self._session.io_binding()
        for name, value in feed.items():
            bind = binding.bind_cpu_input if isinstance(value, np.ndarray) else binding.bind_ortvalue_input
            bind(name, value)
        return binding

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
            if isinstance(error, MemoryError) or OUT_OF_MEMORY.search(cause):
                advice = "Free some, or use fewer --jobs"
                lack = (
                    f"the GPU is out of memory. {advice} or --device cpu"
                    if self.device == "cuda"
                    else f"out of memory. {advice}"
                )
                raise DeviceFull(f"{lack}. The run will go on from where it stopped.") from error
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


def _cuda_options() -> dict[str, str]:
    options = {
        "cudnn_conv_algo_search": "HEURISTIC",  # the default searches anew at each shape, and may pick other kernels
        "arena_extend_strategy": "kSameAsRequested",  # the default doubles, and takes what another worker needs
    }
    if hardware.memory_share() < 1 and (ours := int(hardware.memory("cuda"))):
        options["gpu_mem_limit"] = str(ours)
    return options


def heavy_work_on_cpu(folder: Path, device: str) -> list[str]:
    """The costly operators of an export that the runtime leaves to the CPU. It always leaves it the sums on shapes."""
    sessions = (Session(path, device, is_inspected=True) for path in folder.glob("*.onnx"))
    return sorted({name for session in sessions for name in session.operators_on_cpu if HEAVY.search(name)})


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
