"""The files that `vidid search` writes."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from vidid.cli.delivery import deliver
from vidid.outputs import Output
from vidid.progress import Reporter
from vidid.search.clips import Clip, cut_clips
from vidid.search.exports import exported
from vidid.search.timelines import Hits
from vidid.store.folder import IndexFolder


class Handover:
    def __init__(
        self,
        folders: Sequence[Path],
        image: Path | None,
        output: Path | None,
        overwrite: bool,
        index_dir: Path | None,
        reporter: Reporter,
    ) -> None:
        """An output that may not be written is refused now, before the search."""
        self._indexes = [IndexFolder(folder) for folder in folders]
        self._target = Output(output, overwrite, [*self._indexes, image], index_dir) if output else None
        self._overwrite = overwrite
        self._index_dir = index_dir
        self._reporter = reporter

    def cut(self, hits: Hits, folder: Path, handles: float) -> list[Clip | None]:
        return cut_clips(hits, folder, handles, self._replacing, self._reporter)

    def export(self, hits: Hits, export_format: str, title: str, clips: Sequence[Clip | None]) -> None:
        home = self._target.path.parent if self._target else Path()
        deliver(exported(export_format, hits, title, clips, home), self._target)

    def _replacing(self, path: Path) -> AbstractContextManager[Path]:
        return Output(path, self._overwrite, self._indexes, self._index_dir).replacing()
