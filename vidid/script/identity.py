"""Finding a model's line again after the script has been rendered anew, so that it keeps its id and its edit."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

from vidid.records import LineEdit, Occasion, Replaced
from vidid.script.lines import Line


def give_ids(lines: Sequence[Line], known: Mapping[int, Replaced], last_id: int) -> None:
    """Each line gets the id that is known for its occasion, or a new one. Lines that share one go by their words."""
    waiting: dict[Occasion | None, list[int]] = defaultdict(list)
    for line_id, earlier in known.items():
        waiting[earlier.occasion].append(line_id)
    for needs_same_words in (True, False):
        for line in lines:
            ids = waiting[line.occasion]
            fitting = [k for k in ids if not needs_same_words or _has_words(line, known[k].template)]
            if fitting and not line.id:
                line.id = fitting[0]
                ids.remove(line.id)
    new_ids = count(last_id + 1)
    for line in lines:
        line.id = line.id or next(new_ids)


def edited_ids(lines: Sequence[Line], edits: Sequence[LineEdit]) -> set[int]:
    """An edit stands for its own line. If that is drafted no more, it stands for all that are about its occasion."""
    ids = {line.id for line in lines}
    orphans = [edit.replaces.occasion for edit in edits if edit.replaces and edit.id not in ids]
    covered = {line.id for line in lines for occasion in orphans if line.draft and occasion.holds(line.draft)}
    return covered | (ids & {edit.id for edit in edits})


def _has_words(line: Line, template: str | None) -> bool:
    return template == line.template or (line.draft is not None and template in line.draft.templates)
