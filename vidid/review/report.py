"""One HTML file with everything in it but the video."""

import base64
import hashlib
import io
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

import jinja2
from msgspec.structs import replace

from vidid.clock import clock
from vidid.link.entities import gather
from vidid.records import DOUBTFUL, Cue, Mention, Person
from vidid.script.formats import vtt
from vidid.store import layout
from vidid.store.folder import IndexFolder
from vidid.store.layout import CUES
from vidid.view import Index

PORTRAIT_SIDE = 96


def page(video: Path, index: Index, people: Sequence[Person], home: Path) -> str:
    """`home` is the folder that the page will be in."""
    folder, script = index.folder, index.script
    subtitles = {cue.start: (number, cue.text) for number, cue in enumerate(folder.read(CUES))}
    captions = index.captions
    omitted = folder.optional(layout.OMITTED) or []
    things = [each for each in folder.optional(layout.ENTITIES) or [] if each.kind != "person"]
    entities = [*gather(people, index.all_tracks, [], [], []), *things]
    names, mentions = {each.id: each.name for each in entities}, defaultdict(list)
    for mention in folder.optional(layout.MENTIONS) or []:
        mentions[mention.cue].append(mention)
    pages = jinja2.Environment(loader=jinja2.PackageLoader("vidid.review", ""), autoescape=True, trim_blocks=True)
    pages.filters["clock"] = lambda seconds: clock(seconds).removeprefix("00:")[:-2]
    code = pages.get_template("page.js").render()
    return pages.get_template("page.html").render(
        title=video.name,
        video=_address(video, home),
        duration=max(index.manifest.source.duration, 0.001),
        described=_inline(
            "text/vtt", vtt.cues_text([Cue(line.start, line.end, line.text) for line in script]).encode()
        ),
        captions=_inline("text/vtt", vtt.cues_text(captions).encode()) if captions else None,
        entities=entities,
        people={each.id: each for each in people},
        portraits={each.id: _portrait(folder, each) for each in people},
        script=sorted([*((x.start, x) for x in script), *((x.time, x) for x in omitted)], key=lambda entry: entry[0]),
        made=datetime.now().astimezone().strftime("%Y-%m-%d at %H:%M %Z"),
        doubtful=DOUBTFUL,
        cues=[(cue, list(_pieces(cue.text, _mentions_in(cue, subtitles, mentions), names))) for cue in captions],
        writing=index.text,
        code=code,
        code_hash=base64.b64encode(hashlib.sha256(code.encode()).digest()).decode(),
    )


def _mentions_in(
    caption: Cue, subtitles: Mapping[float, tuple[int, str]], mentions: Mapping[int, list[Mention]]
) -> list[Mention]:
    """Those of its subtitle, moved past any speaker's label. A caption that was corrected has none."""
    number, text = subtitles.get(caption.start, (-1, ""))
    shift = caption.text.find(text)
    own = mentions.get(number, []) if shift >= 0 else []
    return [replace(mention, span=(mention.span[0] + shift, mention.span[1] + shift)) for mention in own]


def _pieces(text: str, mentions: Sequence[Mention], names: dict[str, str]) -> Iterator[tuple[str, str | None]]:
    """The text in parts, each with the name of what it is linked to, if anything."""
    done = 0
    for mention in mentions:
        start, end = mention.span
        if mention.entity and start >= done:
            yield text[done:start], None
            yield text[start:end], names.get(mention.entity, mention.entity)
            done = end
    yield text[done:], None


def _address(video: Path, home: Path) -> str:
    """Relative, so that the two can be moved together."""
    try:
        return "./" + quote(Path(os.path.relpath(video, home)).as_posix())
    except ValueError:  # on another drive
        return video.as_uri()


def _portrait(folder: IndexFolder, person: Person) -> str:
    folder.picture(person.thumbnail).resize((PORTRAIT_SIDE,) * 2).save(jpeg := io.BytesIO(), "JPEG", quality=80)
    return _inline("image/jpeg", jpeg.getvalue())


def _inline(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"
