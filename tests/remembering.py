"""Within one run of the tests, a network works out its answer to an input once, since many show it the same frames.

Run as a script, this is the vidid command with those answers.
"""

import hashlib
import os
import pickle
import time
import uuid
from pathlib import Path

from vidid.cli import main
from vidid.models.runtime import Session

FOLDER_VARIABLE = "VIDID_TEST_ANSWERS"
WORTH_KEEPING_SECONDS = 0.02


def remember_answers():
    folder, work_out = Path(os.environ[FOLDER_VARIABLE]), Session.run
    folder.mkdir(exist_ok=True)

    def run(session, feed):
        key = hashlib.sha256(f"{session.path} {session.device}".encode())
        for name, value in feed.items():
            key.update(f"{name} {value.dtype} {value.shape}".encode() + value.tobytes())
        if (kept := folder / key.hexdigest()).exists():
            return pickle.loads(kept.read_bytes())
        began = time.perf_counter()
        answer = work_out(session, feed)
        if time.perf_counter() - began > WORTH_KEEPING_SECONDS:
            (partial := folder / uuid.uuid4().hex).write_bytes(pickle.dumps(answer))
            os.replace(partial, kept)  # noqa: PTH105, as tests make Path.replace fail
        return answer

    Session.run = run


if __name__ == "__main__":
    remember_answers()
    main()
