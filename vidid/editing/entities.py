"""Recording what the user says of the animals, things and places."""

from collections.abc import Sequence
from dataclasses import dataclass

from vidid.editing.people import one_line
from vidid.errors import UsageError
from vidid.link.species import Name
from vidid.records import Edits, Entity, EntityEdit, Label

Part = tuple[float, float | None]
"""Of the film: from when, and up to when unless it is to the end."""


@dataclass
class EntityEditor:
    """Each verb adds to `edits`, and returns what it did. `part` confines it."""

    edits: Edits
    entities: Sequence[Entity]
    labels: Sequence[Label]

    def name(self, given: str, name: str, part: Part, is_sight_only: bool = False) -> str:
        """`name` may begin with another kind, as in "thing:statue". One that is already listed takes this one in."""
        entity = self._entity(given)
        kind, colon, words = (piece.strip() for piece in _plain(name).partition(":"))
        new = Name(kind, words) if colon else Name(entity.kind, kind)
        if not (new.kind and new.name):
            raise UsageError("give a name, such as llama or thing:statue. `vidid entities remove` takes one away.")
        if new.kind == "person":
            raise UsageError(f"{entity.id} cannot become a person. People are found by their faces and figures.")
        if new.id == entity.id:
            raise UsageError(f"{entity.id} already has that name.")
        self._add(entity, new.id, part, is_sight_only)
        return f"{entity.id} is now {new.id}"

    def remove(self, given: str, part: Part, is_sight_only: bool = False) -> str:
        entity = self._entity(given)
        self._add(entity, None, part, is_sight_only)
        return f"Removed {entity.id}"

    def undo(self) -> str:
        if not self.edits.entities:
            raise UsageError("there is no edit to undo.")
        edit = self.edits.entities.pop()
        return f"Undid the {'naming' if edit.becomes else 'removal'} of {edit.entity}"

    def _add(self, entity: Entity, becomes: str | None, part: Part, is_sight_only: bool) -> None:
        times = [label.time for label in self.labels if label.entity == entity.id]
        if not is_sight_only:
            times += [mention.start for mention in entity.mentions]
        edit = EntityEdit(entity.id, becomes, *part, is_sight_only)
        if not any(map(edit.covers, times)):
            what = "seen" if is_sight_only else "seen or spoken of"
            raise UsageError(f"{entity.id} is not {what} in that time. `vidid entities list` has its times.")
        self.edits.entities.append(edit)

    def _entity(self, given: str) -> Entity:
        wanted = _plain(given)
        found = [entity for entity in self.entities if wanted in (_plain(entity.id), _plain(entity.name))]
        others = [entity for entity in found if entity.kind != "person"]
        if len(others) == 1:
            return others[0]
        if others:
            raise UsageError(f"{given}: may be {' or '.join(entity.id for entity in others)}. Give its id.")
        if found:
            raise UsageError(f"{given}: is a person. `vidid people` names and corrects them.")
        raise UsageError(f"{given}: no such entity. `vidid entities list` shows them.")


def _plain(name: str) -> str:
    """Ids are in lower case, with underscores for spaces."""
    return one_line(name.replace("_", " ")).lower()
