"""Writing and measuring media with FFmpeg."""

import re
import uuid
from collections.abc import Callable
from pathlib import Path
from subprocess import PIPE, Popen, run
from tempfile import TemporaryFile
from typing import Any

import ffmpeg
import imageio_ffmpeg

from vidid.errors import InputError
from vidid.media.container import CONTAINERS

H264 = {"vcodec": "libx264", "crf": 18, "preset": "veryfast", "pix_fmt": "yuv420p"}


def local_input(path: Path, **options: Any) -> Any:
    """FFmpeg opens this file and no other, whatever its name or content says."""
    return ffmpeg.input(f"file:{path}", format_whitelist=CONTAINERS, protocol_whitelist="file", **options)


def write_media(
    target: Path, graph: Callable[[str], Any], advance: Callable[[float], None] = lambda seconds: None
) -> None:
    """`graph` gives ffmpeg-python's output node for a file name. The target appears whole or not at all."""
    partial = target.absolute().with_name(f".{uuid.uuid4().hex}{target.suffix}")
    command = graph(f"file:{partial}").global_args("-nostdin", "-v", "error", "-progress", "pipe:1")
    try:
        with (
            TemporaryFile() as log,
            Popen(command.compile(imageio_ffmpeg.get_ffmpeg_exe()), stdout=PIPE, stderr=log) as running,
        ):
            for line in running.stdout or ():
                if done := re.match(rb"out_time_us=(\d+)", line):
                    advance(int(done[1]) / 1e6)
            if running.wait():
                log.seek(0)
                cause = log.read().decode(errors="replace").strip().partition("\n")[0].rpartition("] ")[2]
                raise InputError(f"{target}: cannot be written ({cause or 'FFmpeg stopped'})")
        partial.replace(target)
    except OSError as error:
        raise InputError(f"{target}: cannot be written ({error.strerror})") from error
    finally:
        partial.unlink(missing_ok=True)


def loudness(sound: Any) -> float | None:
    """Integrated, in LUFS (EBU R 128); None for silence."""
    command = sound.filter("ebur128", framelog="quiet").output("-", format="null").global_args("-nostdin", "-nostats")
    log = run(command.compile(imageio_ffmpeg.get_ffmpeg_exe()), capture_output=True).stderr
    found = re.findall(rb"\bI: +(-?[\d.]+) LUFS", log)
    return float(found[-1]) if found and float(found[-1]) > -69 else None
