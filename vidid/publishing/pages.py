"""The player's page and the library's. Neither fetches anything, since a browser forbids that on disk."""

import base64
import json
from collections.abc import Mapping, Sequence
from urllib.parse import quote

import jinja2
import msgspec

from vidid.atomic import digest
from vidid.clock import short_clock
from vidid.publishing.record import Publication
from vidid.records import Chapter
from vidid.script.descriptive import Entry

SEARCH_DATA = "search.js"


def player_page(
    publication: Publication,
    entries: Sequence[Entry],
    chapters: Sequence[Chapter],
    captions: str,
    script_language: str,
) -> str:
    """`captions` is WebVTT. The publication's `files` are all those that the page may name."""
    return _template("player.html").render(
        film=publication,
        lines=msgspec.to_builtins(publication.playback.lines),
        entries=entries,
        chapters=chapters,
        captions=f"data:text/vtt;charset=utf-8;base64,{base64.b64encode(captions.encode()).decode()}",
        script_language=script_language,
    )


def search_data(publications: Mapping[str, Publication]) -> str:
    """A script, which the list loads when it is first searched."""
    paragraphs = {folder: publication.paragraphs for folder, publication in publications.items()}
    return f"window.transcripts = new Map({json.dumps(list(paragraphs.items()), separators=(',', ':'))});\n"


def library_page(publications: Mapping[str, Publication], data: str) -> str:
    """`publications` are by their folders' names, and `data` is what `search_data` gave."""
    films = sorted(publications.items(), key=lambda entry: (entry[1].title.casefold(), entry[0]))
    return _template("library.html").render(films=films, search_data=_versioned(SEARCH_DATA, digest(data.encode())))


def _versioned(name: str, content_digest: str) -> str:
    """So that a browser does not pair a new page with an old file from its cache."""
    return f"{quote(name)}?v={quote(content_digest[:8])}"


def _template(name: str) -> jinja2.Template:
    loader = jinja2.PackageLoader("vidid.publishing", "templates")
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, keep_trailing_newline=True)
    pages.filters |= {"clock": short_clock, "versioned": lambda name, film: _versioned(name, film.files[name])}
    return pages.get_template(name)
