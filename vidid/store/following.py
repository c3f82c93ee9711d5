"""An index follows its video's content. A video that has moved takes its index along, and a copy gets a copy."""

import os
import shutil
import uuid
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from vidid.errors import InputError
from vidid.media.files import fingerprint
from vidid.media.sidecars import sidecars
from vidid.progress import Reporter
from vidid.records import Manifest, OnDisk
from vidid.settings import Settings
from vidid.store import register
from vidid.store.folder import IndexFolder
from vidid.store.layout import MANIFEST
from vidid.store.naming import SUFFIX, mirrored, video_beside
from vidid.store.writer import writing

SET_ASIDE = ".replaced-"
"""Before the name of an index whose place another has taken. It is not listed, and waits for its own video."""


@dataclass(frozen=True)
class Found:
    """An index of the same content, somewhere else."""

    folder: IndexFolder
    video: Path
    """The file that it was the index of."""
    is_same_file: bool
    is_free: bool
    """Whether that file is known to be gone. One on a disk that is not plugged in keeps its index."""


def follow(video: Path, folder: IndexFolder, home: Path | None, reporter: Reporter) -> None:
    """If `folder` is not this video's index and there is one elsewhere, put that there."""
    content, is_indexed = _identified(video, folder)
    if not is_indexed:
        if found := _best(content, video, folder, home):
            _bring(found, video, folder, home, reporter)
        else:
            _recover_edits(content, video, folder, home, reporter)
    if folder.path.is_dir():
        register.note(content, folder.path, home)


def present_index(video: Path, folder: IndexFolder, home: Path | None) -> IndexFolder:
    """The index that `follow` would bring, where it now lies, or else `folder`. It changes nothing."""
    content, is_indexed = _identified(video, folder)
    found = None if is_indexed else _best(content, video, folder, home)
    return found.folder if found else folder


def note_place(manifest: Manifest, video: Path) -> None:
    """Bring up to date what the manifest says of where the video is, and of the files beside it."""
    old = Path(manifest.source.path)
    manifest.on_disk = _on_disk(video)
    if old == video:
        return
    manifest.source.path = str(video)
    manifest.has_left_subtitles = not sidecars(video, Settings().changed(manifest.settings).subs_lang)

    def renamed(name: str) -> str:
        """The name of a file that vidid wrote beside the video, if it has been renamed with it."""
        for before, after in ((old.name, video.name), (old.stem, video.stem)):
            new_name = after + name.removeprefix(before)
            if name.startswith(f"{before}.") and os.path.isfile(video.parent / new_name):  # noqa: PTH113
                return new_name
        return name

    for written in manifest.captions:
        written.name = renamed(written.name)
    exports = [video.parent / renamed(Path(export).name) for export in manifest.exports]
    manifest.exports += [str(export) for export in exports if not manifest.has_exported(export)]


def _identified(video: Path, folder: IndexFolder) -> tuple[str, bool]:
    """The video's fingerprint, and whether the folder is its index. A file that is untouched is not read."""
    manifest = folder.manifest()
    if manifest and _is_same_file(manifest, video):
        return manifest.source.fingerprint, True
    content = fingerprint(video)
    return content, manifest is not None and manifest.source.fingerprint == content


def _best(content: str, video: Path, folder: IndexFolder, home: Path | None) -> Found | None:
    """Identical files may each have their own edits, so the one that most likely was this file comes first."""

    def likelihood(found: Found) -> tuple[bool, bool, int, float]:
        names = zip(reversed(found.video.parts), reversed(video.parts), strict=False)
        alike = sum(old == new for old, new in names)
        return found.is_same_file, found.is_free, alike, (found.folder.path / MANIFEST).stat().st_mtime

    others = (IndexFolder(path) for path in register.places(content, video, home) if path != folder.path)
    candidates = (_examined(other, content, video, home) for other in others)
    return max(filter(None, candidates), key=likelihood, default=None)


def _examined(other: IndexFolder, content: str, video: Path, home: Path | None) -> Found | None:
    try:
        manifest = other.manifest()
        if manifest is None or manifest.source.fingerprint != content:
            return None
        owner = Path(manifest.source.path)
        if home is None:
            if any(mirrored(owner.parent, parent) == other.path.parent for parent in other.path.parents[:-1]):
                return Found(other, owner, is_same_file=False, is_free=False)  # it may be in an index directory
            owner = video_beside(other.path, manifest.source)
        is_same_file = _is_same_file(manifest, video)
        if owner.is_file():
            return Found(other, owner, is_same_file, is_free=fingerprint(owner) != content)
    except (InputError, OSError):
        return None
    is_unplugged = home is not None and manifest.on_disk is not None and not os.path.ismount(manifest.on_disk.mount)
    return Found(other, owner, is_same_file, is_free=is_same_file or not is_unplugged)


def _bring(found: Found, video: Path, folder: IndexFolder, home: Path | None, reporter: Reporter) -> None:
    source, target = found.folder.path, folder.path
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if os.path.lexists(target):
            _wait_for(folder, reporter)
            if _identified(video, folder)[1]:  # another run was quicker
                return
            _set_aside(folder, home, reporter)
        if found.is_free and not source.is_symlink():
            _move(found.folder, target, reporter)
        else:
            _copy(found.folder, target, reporter)
    except OSError as error:
        if _identified(video, folder)[1]:  # another run was quicker
            return
        cause = error.strerror or "some of its files cannot be copied"
        advice = f"Name {source} in the video's place, or use --index-dir."
        raise InputError(f"{video}: its index cannot be brought to {target} ({cause}). {advice}") from error
    with writing(folder, reporter) as writer:
        manifest = folder.require_manifest()
        note_place(manifest, video)
        writer.save(manifest)
    if found.is_free:
        reporter.notice(f"{video}: was {found.video}, and its index has moved with it")
    else:
        reporter.notice(f"{video}: is the same as {found.video}, and gets a copy of its index")


def _set_aside(folder: IndexFolder, home: Path | None, reporter: Reporter) -> None:
    """What is there may be the index of a video that has also been renamed, and it may hold edits."""
    manifest = folder.manifest()
    aside = folder.path.with_name(f"{SET_ASIDE}{uuid.uuid4().hex}{SUFFIX}")
    _move(folder, aside, reporter)
    if manifest:
        register.note(manifest.source.fingerprint, aside, home)
        reporter.notice(f"{folder.path}: was another video's index, and is kept as {aside.name}")


def _move(source: IndexFolder, target: Path, reporter: Reporter) -> None:
    _wait_for(source, reporter)
    try:
        source.path.rename(target)
    except OSError:  # as between disks
        _copy(source, target, reporter)
        shutil.rmtree(source.path, ignore_errors=True)


def _wait_for(folder: IndexFolder, reporter: Reporter) -> None:
    """Until no run is at work on it. The lock is not kept, as Windows renames no folder with an open file."""
    if folder.path.is_dir():
        with suppress(InputError), writing(folder, reporter):
            pass


def _copy(source: IndexFolder, target: Path, reporter: Reporter) -> None:
    """It appears whole or not at all."""
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, partial, ignore_errors=True)
        with suppress(InputError):  # a read-only index needs no lock
            stack.enter_context(writing(source, reporter))
        for parent, _, names in os.walk(source.path, onerror=_raise):  # `copytree` would keep them read-only
            place = partial / Path(parent).relative_to(source.path)
            place.mkdir()
            for name in names:
                shutil.copyfile(Path(parent, name), place / name, follow_symlinks=False)
        partial.rename(target)


def _raise(error: OSError) -> None:
    raise error


def _recover_edits(content: str, video: Path, folder: IndexFolder, home: Path | None, reporter: Reporter) -> None:
    """When another video was indexed under this one's old name, only the edits are left there."""
    if os.path.lexists(folder.path):
        return
    for path in register.places(content, video, home):
        with suppress(InputError):
            for edits in IndexFolder(path).edits("").other_videos:
                if edits.fingerprint == content:
                    with writing(folder, reporter) as writer:
                        writer.save_edits(edits)
                    return


def _on_disk(video: Path) -> OnDisk:
    facts = video.stat()
    mount = next((parent for parent in video.parents if os.path.ismount(parent)), Path(video.anchor))
    return OnDisk(str(mount), _identity(facts))


def _is_same_file(manifest: Manifest, video: Path) -> bool:
    return manifest.on_disk is not None and manifest.on_disk.identity == _identity(video.stat())


def _identity(facts: os.stat_result) -> str:
    return f"{facts.st_ino} {facts.st_size} {facts.st_mtime_ns}"
