"""One job done by vidid or by a peer, with the models loaded beforehand. It prints the seconds. speed.py runs it.

    PYTHON benchmarks/peers.py describe|llama|transcribe|faster_whisper INPUT [MODEL...]

Each imports only its own library, so that a peer can live in an environment of its own.
"""

import base64
import json
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

QUESTION, TOKENS, FRAMES = "Describe this image in one short sentence.", 16, 8


def seconds_each(job: Callable[[Path], None], keyframes: Path) -> float:
    pictures, times = sorted(keyframes.glob("*.jpg")), []
    for picture in pictures[:: max(1, len(pictures) // FRAMES)]:
        began = time.perf_counter()
        job(picture)
        times.append(time.perf_counter() - began)
    return median(times)


def describe(keyframes: Path) -> float:
    from PIL import Image

    from vidid.models.decoding import Sequences
    from vidid.models.loader import Models
    from vidid.models.registry import SMOLVLM
    from vidid.settings import SMALL_DESCRIBER

    model = Models("cpu").open(SMOLVLM, SMALL_DESCRIBER)

    def answer(picture: Path) -> None:
        prompt = model.prompt(model.see(Image.open(picture)))[None]
        Sequences(model.decoder, 1, prompt.shape[1] + TOKENS).likeliest(prompt, TOKENS, lambda _: False, model.embed)

    return seconds_each(answer, keyframes)


def llama(keyframes: Path, server: str, model: str, projector: str) -> float:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [server, "-m", model, "--mmproj", projector, "--host", "127.0.0.1", "--port", str(port), "-c", "2048"]

    def answer(picture: Path) -> None:
        url = f"data:image/jpeg;base64,{base64.b64encode(picture.read_bytes()).decode()}"
        content = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": QUESTION}]
        body = {"messages": [{"role": "user", "content": content}], "max_tokens": TOKENS, "ignore_eos": True}
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/v1/chat/completions", json.dumps(body).encode()) as reply:
            assert json.load(reply)["usage"]["prompt_tokens"] < 128, "the picture was cut into several tiles"

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stderr if "model loaded" in line)
            time.sleep(1)
            return seconds_each(answer, keyframes)
        finally:
            process.kill()


def transcribe(video: Path) -> float:
    from vidid.media.audio import read_sound
    from vidid.models.loader import Models
    from vidid.models.registry import SEGMENTER, SILERO, WHISPER
    from vidid.settings import Settings
    from vidid.speech import transcription
    from vidid.speech.activity import detect_speech
    from vidid.speech.recording import recorded
    from vidid.store.journal import Journal

    models = Models("cpu")
    whisper = models.open(WHISPER, Settings().transcriber)
    detectors = models.open(SILERO), models.open(SEGMENTER)
    began = time.perf_counter()
    with TemporaryDirectory() as folder, recorded(read_sound(video, 16_000)) as sound:
        voiced = detect_speech(sound, *detectors)
        journal = Journal(Path(folder, "journal"), transcription.Window)
        transcription.Transcriber(sound, voiced, whisper).transcribe(journal, lambda at: None)
        return time.perf_counter() - began


def faster_whisper(video: Path, folder: str) -> float:
    from faster_whisper import WhisperModel

    model, began = WhisperModel(folder, "cpu", compute_type="int8", cpu_threads=2), time.perf_counter()
    list(model.transcribe(str(video), beam_size=1, vad_filter=True, word_timestamps=True)[0])
    return time.perf_counter() - began


if __name__ == "__main__":
    jobs = {each.__name__: each for each in (describe, llama, transcribe, faster_whisper)}
    print(jobs[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:]))
