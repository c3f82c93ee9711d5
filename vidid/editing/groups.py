"""Naming at once someone who recurs in several videos."""

from collections.abc import Sequence
from functools import partial

from vidid.editing.people import PeopleEditor
from vidid.editing.session import EditSession
from vidid.errors import InputError
from vidid.progress import Reporter
from vidid.search.recurring import Member
from vidid.store.folder import IndexFolder
from vidid.view import Index


def name_group(members: Sequence[Member], name: str, reporter: Reporter) -> None:
    """It is an ordinary edit of each index. One that cannot be changed does not stop the others."""
    failures = []
    for member in members:
        session = EditSession(Index(IndexFolder(member.index)), reporter)
        try:
            done = session.edit_people(partial(PeopleEditor.name, person=member.person.id, name=name, since=None))
        except InputError as error:
            failures.append(str(error))
        else:
            reporter.notice(f"{member.video}: {done}")
    if failures:
        raise InputError(f"{len(failures)} of {len(members)} were not named. {' '.join(failures)}")
