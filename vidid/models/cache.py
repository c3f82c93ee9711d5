"""Exported models on disk: where they are, and fetching and exporting them on first use."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from vidid.errors import ModelError
from vidid.progress import Reporter

LAYOUT = 1
"""Raised when the exported graphs change, so that older exports are not opened."""

PRECISION = {"cpu": "int8", "cuda": "fp16"}
CHECKPOINT_FILES = ["config.json", "tokenizer.json", "model*.safetensors"]


def cache_root() -> Path:
    return Path(os.environ.get("VIDID_CACHE") or platformdirs.user_cache_dir("vidid")).expanduser()


@dataclass(frozen=True)
class Export:
    """One checkpoint (a hub id or a folder) as ONNX graphs of one precision."""

    family: str
    model: str
    precision: str

    @property
    def folder(self) -> Path:
        name = re.sub(r"[^\w.-]+", "--", self.model).strip("-.")[-60:]
        checkpoint = Path(self.model)
        if checkpoint.is_absolute():  # a folder may be retrained in place
            stamps = [(path.name, path.stat().st_mtime_ns) for path in sorted(checkpoint.glob("*.safetensors"))]
            name += "-" + hashlib.sha256(repr((self.model, stamps)).encode()).hexdigest()[:12]
        return cache_root() / f"models-{LAYOUT}" / f"{self.family}-{name}-{self.precision}"

    @property
    def ready(self) -> bool:
        """Whether every file is there at the size it was written with."""
        try:
            sizes = json.loads((self.folder / "export.json").read_bytes())["sizes"]
            return all((self.folder / name).stat().st_size == size for name, size in sizes.items())
        except (OSError, ValueError):
            return False

    def prepare(self, reporter: Reporter) -> Path:
        """The folder, exported first if need be. A second process waits for the first."""
        if not self.ready:
            from filelock import FileLock

            try:
                self.folder.parent.mkdir(parents=True, exist_ok=True)
                with FileLock(f"{self.folder}.lock"):
                    if not self.ready:
                        self._export(self._checkpoint(reporter), reporter)
            except OSError as error:
                raise ModelError(
                    f"{cache_root()}: cannot write the model cache ({error.strerror}). Set VIDID_CACHE to move it."
                ) from error
        return self.folder

    def _checkpoint(self, reporter: Reporter) -> Path:
        if Path(self.model).is_absolute():
            return Path(self.model)
        from huggingface_hub import snapshot_download

        reporter.notice(f"Fetching {self.model}, which is needed only once")
        try:
            return Path(snapshot_download(self.model, allow_patterns=CHECKPOINT_FILES))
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
            raise ModelError(f"{self.model}: cannot be exported ({cause})")
        shutil.rmtree(self.folder, ignore_errors=True)
        partial.rename(self.folder)
