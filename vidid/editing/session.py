"""The one way to change an index by hand."""

from collections.abc import Callable, Sequence
from pathlib import Path

from vidid import pipeline
from vidid.editing.people import PeopleEditor
from vidid.editing.script import Changes, check_lines, compare
from vidid.editing.speech import SpeechEditor
from vidid.errors import InputError
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import Body, Description, Manifest, Person, Provenance, Speaker, Utterance
from vidid.stages.job import Job
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.writer import digest


class EditSession:
    """Each method takes the index's lock, checks the edit against what is there now, stores it in `edits.json` and
    renews every file that shows it. Those for people return what they did, in words.
    """

    def __init__(self, folder: IndexFolder, reporter: Reporter) -> None:
        self._folder, self._reporter, self._models = folder, reporter, Models()

    def name(self, person: str, name: str, since: float | None = None) -> str:
        return self._edit_people(lambda editor: editor.name(person, name, since))

    def label(self, person: str, text: str) -> str:
        return self._edit_people(lambda editor: editor.label(person, text))

    def merge(self, people: Sequence[str]) -> str:
        return self._edit_people(lambda editor: editor.merge(people))

    def differ(self, first: str, second: str) -> str:
        return self._edit_people(lambda editor: editor.differ(first, second))

    def split(self, tracks: Sequence[int]) -> str:
        return self._edit_people(lambda editor: editor.split(tracks))

    def ignore(self, person: str) -> str:
        return self._edit_people(lambda editor: editor.ignore(person))

    def undo_people(self) -> str:
        return self._edit_people(PeopleEditor.undo)

    def edit_speech(self, verb: Callable[[SpeechEditor], str]) -> str:
        folder = self._folder

        def change(job: Job, manifest: Manifest) -> str:
            return verb(
                SpeechEditor(
                    job.edits, folder.read(layout.SPEAKERS, Speaker), folder.read(layout.TRANSCRIPT, Utterance)
                )
            )

        return pipeline.edit(folder, change, self._models, self._reporter)

    def replace_script(self, lines: Sequence[Description], source: Path) -> Changes:
        """`lines` are the whole script as the user wants it, and `source` is where they came from."""
        folder = self._folder

        def change(job: Job, manifest: Manifest) -> Changes:
            people, earlier, script = folder.everyone(), job.edits.script[-1:], []
            if "render" in manifest.stages:
                stored = folder.read(layout.DESCRIPTIONS, Description)
                script = list(zip(stored, folder.read(layout.PROVENANCE, Provenance), strict=True))
            check_lines(lines, source, job.source.duration, {each.id for each in people})
            removed = earlier[0].removed if earlier else []
            found = compare(lines, script, people, folder.anchor_tracks(), job.settings.ids, removed)
            if found.changed or found.added or found.deleted:
                job.edits.script.append(found.edit)
            if source.is_file():  # if it was edited in place, it now needs no copy
                manifest.scripts.append(digest(source.read_bytes()))
            return found

        return pipeline.edit(folder, change, self._models, self._reporter, needs_script=True)

    def undo_script(self) -> None:
        def change(job: Job, manifest: Manifest) -> None:
            if not job.edits.script:
                raise InputError(f"{self._folder.path}: no script has been imported")
            job.edits.script.pop()

        pipeline.edit(self._folder, change, self._models, self._reporter)

    def _edit_people(self, verb: Callable[[PeopleEditor], str]) -> str:
        from vidid.search.name_suggestions import remember

        folder = self._folder

        def change(job: Job, manifest: Manifest) -> str:
            speech, bodies = (
                folder.dialogue(),
                [x.as_track() for x in folder.read_any(layout.BODIES, Body)],
            )
            found = len(folder.read(layout.FOUND_PEOPLE, Person))
            done = verb(
                editor := PeopleEditor(job.edits, folder.everyone(), folder.anchor_tracks(), speech, bodies, found)
            )
            for warning in editor.warnings:
                self._reporter.warning(warning)
            return done

        done = pipeline.edit(folder, change, self._models, self._reporter)
        remember(folder, self._models, self._reporter)
        return done
