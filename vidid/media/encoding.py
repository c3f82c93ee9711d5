"""Writing media with FFmpeg."""

import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ffmpeg
import imageio_ffmpeg

from vidid.errors import InputError
from vidid.media.container import CONTAINERS


def local_input(path: Path, **options: Any) -> Any:
    """FFmpeg opens this file and no other, whatever its name or content says."""
    return ffmpeg.input(f"file:{path}", format_whitelist=CONTAINERS, protocol_whitelist="file", **options)


def write_media(target: Path, graph: Callable[[str], Any]) -> None:
    """`graph` gives ffmpeg-python's output node for a file name. The target appears whole or not at all."""
    partial = target.absolute().with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        command = graph(f"file:{partial}").global_args("-nostdin", "-v", "error")
        command.run(imageio_ffmpeg.get_ffmpeg_exe(), quiet=True)
        partial.replace(target)
    except ffmpeg.Error as error:
        cause = error.stderr.decode(errors="replace").strip().partition("\n")[0].rpartition("] ")[2]
        raise InputError(f"{target}: cannot be written ({cause or 'FFmpeg stopped'})") from error
    except OSError as error:
        raise InputError(f"{target}: cannot be written ({error.strerror})") from error
    finally:
        partial.unlink(missing_ok=True)
