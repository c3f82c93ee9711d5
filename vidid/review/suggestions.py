"""Asking a chat describer for one line. The answer goes into the page's box, and is not saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

from vidid.chat import batch_label, open_chat
from vidid.chat.asking import Asker
from vidid.chat.requests import Request
from vidid.describe.briefing import Briefing
from vidid.describe.moment import Moment, Suggested
from vidid.describe.tags import template_of
from vidid.editing.lines import Surroundings
from vidid.errors import UsageError
from vidid.models.loader import Models
from vidid.progress import Reporter
from vidid.records import Description
from vidid.script.wording import Wording
from vidid.settings import IN_BATCHES, is_chat, is_server
from vidid.store import layout
from vidid.view import Index


@dataclass(frozen=True)
class NamedChat:
    """What the command names. Without a describer, the index's own is used, unless that is a server."""

    describer: str | None = None
    model: str | None = None


class Suggester:
    def __init__(self, index: Index, named: NamedChat, models: Models) -> None:
        self._index, self._named, self._models = index, named, models
        self._describer = named.describer or index.settings.actual_describer
        self._asking = Lock()

    @property
    def is_available(self) -> bool:
        describer = self._describer
        may_send = self._named.describer or not is_server(describer)
        return bool(is_chat(describer) and not describer.startswith(IN_BATCHES) and may_send)

    def suggest(
        self, line: Description, words: int, script: Sequence[Description], film: Surroundings, is_shortened: bool
    ) -> str:
        """A line of at most so many words: this one shortened, or else one for the picture at its start."""
        if not self.is_available:
            raise UsageError("This needs a chat describer. Start vidid review with one: see its help.")
        if words < 1:
            raise UsageError("There is no room for a word here. Move the line, or give it a pause.")
        wording = Wording("names", film.callings)
        wording.introduce(who for other in script if other.start < line.start for who in other.people)
        with self._asking:
            settings = film.settings
            briefing = Briefing(settings.brief, settings.script_language, self._asker.chat.portion)
            moment = Moment(line.start, words, script, film.speech, film.callings, briefing)
            request = moment.shortening(line.text) if is_shortened else self._describing(moment, film)
            (answer,) = self._asker.ask(request.name, "Asking the describer", [request])
        assert answer
        return wording.say(template_of(answer.line), line.start)[0]

    def _describing(self, moment: Moment, film: Surroundings) -> Request[Suggested]:
        folder = self._index.folder
        keyframes = [keyframe for shot in self._index.shots for keyframe in shot.keyframes]
        frames = folder.optional(layout.FRAMES) or keyframes
        return moment.describing(frames, film.cast, folder.picture)

    @cached_property
    def _asker(self) -> Asker:
        model = self._named.model
        settings = self._index.settings
        if not model and self._describer == settings.actual_describer:
            model = settings.describer_model
        label = batch_label(self._index.manifest.source)
        chat = open_chat(self._describer, model, bool(self._named.describer), label, self._models)
        return Asker(chat, dict[str, str](), Reporter(), lambda warning: None)
