"""Fetching and exporting, in a process of its own, the networks that later stages will need.

A stage that comes to need one waits at its lock. If this process fails, the stage tries by itself, and says why.
"""

import json
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import psutil

from vidid.errors import ModelError
from vidid.models.cache import Export
from vidid.progress import Reporter


@contextmanager
def fetching(exports: Iterable[Export], reporter: Reporter) -> Iterator[None]:
    wanted = [export for export in dict.fromkeys(exports) if not export.ready]
    if not wanted:
        yield
        return
    reporter.notice(f"Meanwhile fetching {', '.join(export.model for export in wanted)}, which is needed only once")
    listed = json.dumps([(export.family, export.model, export.precision) for export in wanted])
    quiet = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
    with psutil.Popen([sys.executable, "-P", "-m", __name__, listed], **quiet) as process:
        try:
            yield
        finally:
            with suppress(psutil.Error):
                for each in [process, *process.children(recursive=True)]:
                    each.kill()


if __name__ == "__main__":
    for fields in json.loads(sys.argv[1]):
        with suppress(ModelError):
            Export(*fields).prepare(Reporter())
