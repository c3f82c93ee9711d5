"""Catalogue records as a spreadsheet, and as PBCore 2.1, the XML that audiovisual archives exchange."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from langcodes import Language

from vidid.clock import clock, short_clock
from vidid.records import Item
from vidid.script.formats.csv import spreadsheet

COLUMNS = """video online title date duration creator rights place language people speakers subjects names chapters
summary description container size video_codec width height frame_rate start_timecode audio_codec channels sample_rate
fingerprint index""".split()
PBCORE = "http://www.pbcore.org/PBCore/PBCoreNamespace.html"
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
FOUND = "vidid"
"""The `source` of all that a model found, so that a cataloguer can tell it from what the file says."""


def csv(items: Sequence[Item]) -> str:
    return spreadsheet([COLUMNS, *([_cell(item, column) for column in COLUMNS] for item in items)])


def _cell(item: Item, column: str) -> object:
    if column == "chapters":
        return "; ".join(f"{short_clock(chapter.start)} {chapter.title}" for chapter in item.chapters)
    value = getattr(item, column)
    return "; ".join(value) if isinstance(value, list) else value


def pbcore(items: Sequence[Item]) -> str:
    collection = Element("pbcoreCollection", xmlns=PBCORE)
    collection.extend(map(_document, items))
    ElementTree.indent(collection)
    xml = ElementTree.tostring(collection, encoding="unicode")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{NOT_XML.sub(" ", xml)}\n'


def _document(item: Item) -> Element:
    """The schema fixes the order of the elements."""
    document = Element("pbcoreDescriptionDocument")
    _add(document, "pbcoreAssetDate", item.date)
    _add(document, "pbcoreIdentifier", item.fingerprint, source="vidid fingerprint")
    _add(document, "pbcoreTitle", item.title or Path(item.video).name, titleType="Main" if item.title else "File name")
    for subject in item.subjects:
        _add(document, "pbcoreSubject", subject, subjectType="topic", source=FOUND)
    for name in item.names:
        _add(document, "pbcoreSubject", name, subjectType="entity", source=FOUND)
    _add(document, "pbcoreDescription", item.description)
    _add(document, "pbcoreDescription", item.summary, descriptionType="Summary", source=FOUND)
    if not (item.description or item.summary):
        _add(document, "pbcoreDescription", "")  # there must be one
    if item.place:
        _add_group(document, "pbcoreCoverage", coverage=item.place, coverageType="Spatial")
    if item.creator:
        _add_group(document, "pbcoreCreator", creator=item.creator)
    for role, names in (("Appearing", item.people), ("Speaker", item.speakers)):
        for name in names:
            contributor = _add_group(document, "pbcoreContributor")
            _add(contributor, "contributor", name, source=FOUND)
            _add(contributor, "contributorRole", role)
    if item.rights:
        _add_group(document, "pbcoreRightsSummary", rightsSummary=item.rights)
    document.append(_instantiation(item))
    for number, chapter in enumerate(item.chapters, 1):
        part = _add_group(document, "pbcorePart")
        part.attrib |= {"partType": "Chapter", "startTime": clock(chapter.start), "endTime": clock(chapter.end)}
        _add(part, "pbcoreIdentifier", f"{item.fingerprint}-{number}", source=FOUND)
        _add(part, "pbcoreTitle", chapter.title, source=FOUND)
        _add(part, "pbcoreDescription", "")
    return document


def _instantiation(item: Item) -> Element:
    file = Element("pbcoreInstantiation")
    _add(file, "instantiationIdentifier", Path(item.video).name, source="File name")
    _add(file, "instantiationStandard", item.container)
    _add(file, "instantiationLocation", item.video)
    _add(file, "instantiationMediaType", "Moving Image" if item.has_picture else "Sound")
    _add(file, "instantiationFileSize", item.size, unitsOfMeasure="byte")
    _add(file, "instantiationTimeStart", item.start_timecode)
    _add(file, "instantiationDuration", clock(item.duration))
    _add(file, "instantiationChannelConfiguration", item.channels and f"{item.channels} channel")
    if item.language:
        with suppress(LookupError, ValueError):  # it has no code of three letters
            _add(file, "instantiationLanguage", Language.get(item.language).to_alpha3("B"))
    if item.has_picture:
        track = _add_group(file, "instantiationEssenceTrack", essenceTrackType="Video")
        _add(track, "essenceTrackEncoding", item.video_codec)
        _add(track, "essenceTrackFrameRate", item.frame_rate, unitsOfMeasure="fps")
        _add(track, "essenceTrackFrameSize", item.width and f"{item.width}x{item.height}")
    if item.audio_codec:
        track = _add_group(file, "instantiationEssenceTrack", essenceTrackType="Audio")
        _add(track, "essenceTrackEncoding", item.audio_codec)
        _add(track, "essenceTrackSamplingRate", item.sample_rate, unitsOfMeasure="Hz")
    return file


def _add(parent: Element, tag: str, value: object, **attributes: str) -> None:
    """What is not known is left out."""
    if value is not None:
        ElementTree.SubElement(parent, tag, attributes).text = str(value)


def _add_group(parent: Element, tag: str, **children: str) -> Element:
    group = ElementTree.SubElement(parent, tag)
    for name, text in children.items():
        _add(group, name, text)
    return group
