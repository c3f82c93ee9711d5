"""Broadcasters' subtitles, as ttconv reads them: TTML, EBU STL, and CEA-608 in an SCC file or in a video."""

import io
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from xml.etree import ElementTree

from ttconv import model
from ttconv.imsc import reader as ttml_reader
from ttconv.isd import ISD
from ttconv.scc import reader as scc_reader
from ttconv.stl import reader as stl_reader
from ttconv.stl.datafile import DataFile
from ttconv.time_code import FPS_29_97, SmpteTimeCode

from vidid.records import Cue

ENDLESS_SECONDS = 10
"""The length given to a last cue that has no end."""
SCC_LINE = re.compile(r"(\d\d:\d\d:\d\d)([:;.,])(\d\d)((?:\s+[0-9a-fA-F]{4})*)")
STL_HEADER_BYTES, STL_BLOCK_BYTES = 1024, 128
STL_COMMENT_FLAG = 15
"""The byte of a block that marks a note which is not to be shown."""
LEADER_CUES = 2
"""So many may come before the programme starts, with its title or a test line."""

logging.getLogger("ttconv").setLevel(logging.CRITICAL)  # it reports every style and code that it does not know


def read_ttml(text: str) -> list[Cue]:
    text = re.sub(r"http://www.w3.org/2006/(?:04|10)/ttaf1(#styl)?(?:e\b|ing)?", _today_s_namespace, text)
    document = ttml_reader.to_model(ElementTree.parse(io.StringIO(text)))
    if document is None:
        raise ValueError("it is XML, but not TTML")
    return _as_shown(document)


def _today_s_namespace(draft: re.Match[str]) -> str:
    """For those of DFXP's drafts."""
    return "http://www.w3.org/ns/ttml#styling" if draft[1] else "http://www.w3.org/ns/ttml"


def is_stl(content: bytes) -> bool:
    return re.match(rb"...STL\d\d\.01", content) is not None


def read_stl(content: bytes, start_timecode: str | None) -> list[Cue]:
    header = content[:STL_HEADER_BYTES]
    blocks = [content[k : k + STL_BLOCK_BYTES] for k in range(STL_HEADER_BYTES, len(content), STL_BLOCK_BYTES)]
    if not blocks or len(blocks[-1]) < STL_BLOCK_BYTES:
        raise ValueError("it is cut short")
    shown = b"".join(block for block in blocks if not block[STL_COMMENT_FLAG])
    cues = _as_shown(stl_reader.to_model(io.BytesIO(header + shown)))
    file = DataFile(header)
    return _from_programme_start(cues, [start_timecode, file.gsi.TCP.decode("latin-1")], file.get_fps(), ":")


def read_scc(text: str, start_timecode: str | None) -> list[Cue]:
    """ttconv would pass over a line that is not typed exactly, so each is checked and typed again."""
    lines = []
    before_frames = ":"
    for number, line in enumerate(text.split("\n")[1:], 2):
        if found := SCC_LINE.fullmatch(line.strip()):
            before_frames = ":" if found[2] == ":" else ";"
            lines.append(f"{found[1]}{before_frames}{found[3]}\t{' '.join(found[4].split())}")
        elif line.strip():
            raise ValueError(f"line {number} is not a timecode and codes")
    return _from_programme_start(_scc_cues(lines), [start_timecode], FPS_29_97, before_frames)


def read_cea608(packets: Iterable[tuple[float, bytes]]) -> list[Cue]:
    """From each time's `cc_data`: three bytes to a code, of which the first says whose the other two are."""
    lines = []
    for time, data in packets:
        codes = [data[k + 1 : k + 3].hex() for k in range(0, len(data) - 2, 3) if data[k] & 0b111 == 0b100]  # field 1
        if codes:
            lines.append(f"{SmpteTimeCode.from_frames(round(max(0, time) * FPS_29_97), FPS_29_97)}\t{' '.join(codes)}")
    return _scc_cues(lines)


def _scc_cues(lines: Sequence[str]) -> list[Cue]:
    """Whole paragraphs, since roll-up and paint-on captions come to the screen a word at a time."""
    cues = []
    for paragraph in _paragraphs(scc_reader.to_model("\n".join(lines)).get_body()):
        start = float(paragraph.get_begin() or 0)
        cues.append(Cue(start, float(paragraph.get_end() or start + ENDLESS_SECONDS), _words(paragraph)))
    return cues


def _from_programme_start(cues: list[Cue], stated: list[str | None], rate: Fraction, before_frames: str) -> list[Cue]:
    """Timecode starts at the first of the `stated` that suits the cues, or else, by custom, on the hour."""

    def seconds(timecode: str) -> float:
        typed = "{}:{}:{}{separator}{}".format(*re.findall(r"\d\d", timecode), separator=before_frames)
        return float(SmpteTimeCode.parse(typed, rate).to_temporal_offset())

    if not cues:
        return []
    hour = seconds("01:00:00:00")
    openings = [cue.start for cue in cues[: LEADER_CUES + 1]]
    starts = [seconds(timecode) for timecode in stated if timecode and re.fullmatch(r"(\d\d\D?){4}", timecode)]
    suitable = (start for start in starts if start and any(0 <= time - start < hour for time in openings))
    zero = next(suitable, openings[-1] // hour * hour)
    return [Cue(cue.start - zero, cue.end - zero, cue.text) for cue in cues if cue.end > zero]


def _as_shown(document: model.ContentDocument) -> list[Cue]:
    """A paragraph that stays while another comes or goes is one cue. The same words said twice are two."""
    screens = ISD.generate_isd_sequence(document, is_multithreaded=False)  # one for each moment of change
    times = [float(begin) for begin, _ in screens]
    shown: dict[tuple[str, str], float] = {}
    cues: dict[tuple[float, float], str] = defaultdict(str)
    on_screen = (_on_screen(screen) for _, screen in screens)
    for time, now in zip([*times, max(times, default=0) + ENDLESS_SECONDS], [*on_screen, []], strict=True):
        staying = {} if now == list(shown) else {each: shown[each] for each in now if each in shown}
        for paragraph in (each for each in shown if each not in staying):
            cues[shown[paragraph], time] += paragraph[1]
        shown = dict.fromkeys(now, time) | staying
    return [Cue(start, end, words) for (start, end), words in cues.items()]


def _on_screen(screen: ISD) -> list[tuple[str, str]]:
    """Each paragraph's words, after the id that tells it from another with the same."""
    paragraphs = (paragraph for region in screen.iter_regions() for paragraph in _paragraphs(region))
    return [(paragraph.get_id() or paragraph.parent().get_id() or "", _words(paragraph)) for paragraph in paragraphs]


def _paragraphs(parent: model.ContentElement) -> list[model.P]:
    return [element for element in parent.dfs_iterator() if isinstance(element, model.P)]


def _words(element: model.ContentElement) -> str:
    if isinstance(element, model.Text):
        return element.get_text()
    return "".join(map(_words, element)) + ("\n" if isinstance(element, model.Br | model.P) else "")
