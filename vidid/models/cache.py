"""Exported models on disk: where they are, and fetching and exporting them on first use."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import zlib
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread

import huggingface_hub
import platformdirs
from filelock import FileLock, Timeout

from vidid.errors import DAMAGED_STATUS, ModelError
from vidid.progress import Reporter

LAYOUT = 2
"""Raised when the exported graphs change, so that older exports are not opened."""
REVISIONS = {"smolvlm": "3-", "whisper": "3-"} | dict.fromkeys(["blip", "detr", "ppocr", "bert", "distilbert"], "2-")
"""As LAYOUT, for one family, so that the others need not be made again."""

PRECISION = {"cpu": "int8", "cuda": "fp16"}
WEIGHT_FILES = ["model.safetensors", "model-*.safetensors", "model.safetensors-*.safetensors"]
"""Not the copies in another precision, such as `model.fp32-00001-of-00002.safetensors`."""
CHECKPOINT_FILES = ["config.json", "generation_config.json", "tokenizer.json", *WEIGHT_FILES]
OTHER_FILES = {"segmenter": ["onnx/model.onnx"]}
"""For a family that needs these instead."""
HUB_SECONDS = 3.0
"""To wait for the hub, when there is another model to fall back on."""


def cache_root() -> Path:
    return Path(os.environ.get("VIDID_CACHE") or platformdirs.user_cache_dir("vidid")).expanduser()


def hub_obstacle(model: str) -> str | None:
    """Why the checkpoint cannot be downloaded now. A thread asks, since no time-out covers looking up a host's name."""
    answers: SimpleQueue[str | None] = SimpleQueue()
    address, facts_of = huggingface_hub.hf_hub_url(model, "config.json"), huggingface_hub.get_hf_file_metadata

    def ask() -> None:
        try:
            facts_of(address, timeout=HUB_SECONDS)
            answers.put(None)
        except Exception as error:  # as in downloading
            status = getattr(getattr(error, "response", None), "status_code", None)
            answers.put(f"the hub answers {status}" if status else "the hub cannot be reached")

    Thread(target=ask, daemon=True).start()
    try:
        return answers.get(timeout=HUB_SECONDS)
    except Empty:
        return "the hub does not answer"


class _DamagedCheckpoint(ModelError):
    pass


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while block := file.read(2**22):
            total = zlib.crc32(block, total)
    return total


def _is_intact(path: Path, written: int, checksum: int) -> bool:
    if path.stat().st_mtime_ns == written:
        return True
    if intact := _checksum(path) == checksum:
        with suppress(OSError):  # so that it is not read again, unless the cache is read-only
            os.utime(path, ns=(written, written))
    return intact


@dataclass(frozen=True)
class Export:
    """One checkpoint (a hub id or a folder) as ONNX graphs of one precision."""

    family: str
    model: str
    precision: str
    source: Path | None = None
    """For a model that is installed, not downloaded."""

    @property
    def folder(self) -> Path:
        name = re.sub(r"[^\w.-]+", "--", self.model).strip("-.")[-60:]
        checkpoint = Path(self.model)
        if checkpoint.is_absolute():  # a folder may be retrained in place
            stamps = [(path.name, path.stat().st_mtime_ns) for path in sorted(checkpoint.glob("*.safetensors"))]
            name += "-" + hashlib.sha256(repr((self.model, stamps)).encode()).hexdigest()[:12]
        return (
            cache_root() / f"models-{LAYOUT}" / f"{self.family}-{REVISIONS.get(self.family, '')}{name}-{self.precision}"
        )

    @property
    def ready(self) -> bool:
        """Whether every file is as it was written. Only one that has been touched or copied is read through."""
        try:
            record = json.loads((self.folder / "export.json").read_bytes())
            return all(_is_intact(self.folder / name, *facts) for name, facts in record["files"].items())
        except (OSError, ValueError, KeyError, TypeError):
            return False

    def prepare(self, reporter: Reporter) -> Path:
        """The folder, exported first if need be. A second process waits for the first."""
        if not self.ready:
            try:
                self.folder.parent.mkdir(parents=True, exist_ok=True)
                with self._locked(reporter):
                    if not self.ready:
                        self._fetch_and_export(reporter)
            except OSError as error:
                raise ModelError(
                    f"{cache_root()}: cannot write the model cache ({error.strerror}). Set VIDID_CACHE to move it."
                ) from error
        return self.folder

    def _locked(self, reporter: Reporter) -> AbstractContextManager[object]:
        lock = FileLock(f"{self.folder}.lock")
        try:
            return lock.acquire(blocking=False)
        except Timeout:
            with reporter.task(f"Waiting for {self.model} to be fetched"):
                return lock.acquire()

    def _fetch_and_export(self, reporter: Reporter) -> None:
        checkpoint = self._checkpoint(reporter)
        try:
            self._export(checkpoint, reporter)
        except _DamagedCheckpoint:
            if Path(self.model).is_absolute():
                raise
            self._export(self._checkpoint(reporter, anew=True), reporter)

    def _checkpoint(self, reporter: Reporter, anew: bool = False) -> Path:
        if self.source or Path(self.model).is_absolute():
            return self.source or Path(self.model)
        reporter.notice(f"Fetching {self.model}, which is needed only once")
        try:
            files = OTHER_FILES.get(self.family, CHECKPOINT_FILES)
            return Path(huggingface_hub.snapshot_download(self.model, allow_patterns=files, force_download=anew))
        except Exception as error:  # the hub's client raises its own errors, its HTTP library's and the OS's
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise ModelError(
                f"{self.model}: cannot be downloaded ({cause}). Check the name and the network, "
                "or run `vidid models prepare` on a connected machine and copy its cache."
            ) from error

    def _export(self, checkpoint: Path, reporter: Reporter) -> None:
        """A subprocess does it, and takes the memory that it needed away with it."""
        partial = Path(f"{self.folder}.partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        command = [
            sys.executable,
            "-P",
            "-m",
            "vidid.export",
            self.family,
            checkpoint,
            partial,
            self.precision,
        ]
        with reporter.task(f"Exporting {self.model} to ONNX"):
            result = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace")
        if result.returncode:
            shutil.rmtree(partial, ignore_errors=True)
            cause = result.stderr.strip().rpartition("\n")[2] or "the export was killed; is memory short?"
            failure = _DamagedCheckpoint if result.returncode == DAMAGED_STATUS else ModelError
            raise failure(f"{self.model}: cannot be exported ({cause})")
        record = json.loads((partial / "export.json").read_bytes())
        files = {each.name: (each.stat().st_mtime_ns, _checksum(each)) for each in partial.iterdir()}
        record["files"] = {name: facts for name, facts in files.items() if name != "export.json"}
        (partial / "export.json").write_text(json.dumps(record))
        shutil.rmtree(self.folder, ignore_errors=True)
        partial.rename(self.folder)
