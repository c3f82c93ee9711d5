"""The name of every file in an index folder. Released names never change."""

from vidid.records import FIGURES, KEYFRAMES, PORTRAITS

MANIFEST = "manifest.json"
EDITS = "edits.json"

SHOTS = "shots.jsonl"
TRACKS = "tracks.jsonl"
PEOPLE = "people.jsonl"
BODIES = "bodies.jsonl"
UNSEEN = "unseen.jsonl"
SPEECH = "speech.jsonl"
TRANSCRIPT = "transcript.jsonl"
SPEAKERS = "speakers.jsonl"
TEXT = "text.jsonl"
DESCRIPTIONS = "descriptions.jsonl"
DESCRIPTIONS_SRT = "descriptions.srt"
OMITTED = "omitted.jsonl"
MENTIONS = "mentions.jsonl"
LABELS = "labels.jsonl"
ENTITIES = "entities.jsonl"
ENTITIES_SRT = "entities.srt"

# What stages pass to each other. It holds none of the user's edits, and is not for other programs.
WORK = "work"
LOCK = "work/lock"
CUES_AS_READ = "work/cues_as_read.jsonl"
CUES = "work/cues.jsonl"
VOICED = "work/voiced.jsonl"
WORDS = "work/words.jsonl"
DIALOGUE = "work/dialogue.jsonl"
TURNS = "work/turns.jsonl"
HEARD = "work/heard.jsonl"
FACE_TRACKS = "work/face_tracks.jsonl"
FRAMES, FRAME_PICTURES = "work/frames.jsonl", "work/frames"
TEXT_BLOCKS = "work/writing.jsonl"
KEYFRAME_VECTORS = "work/keyframe_vectors.npy"
TRACK_VECTORS = "work/track_vectors.npy"
RECOGNISER_VECTORS = "work/recogniser_vectors.npy"
FOUND_PEOPLE = "work/cast.jsonl"
FOUND_TRACKS = "work/cast_tracks.jsonl"
FIGURE_TRACKS = "work/figures.jsonl"
FIGURE_VECTORS = "work/figure_vectors.npy"
FOUND_BODIES = "work/bodies.jsonl"
FOUND_UNSEEN = "work/unseen.jsonl"
SURVEY = "work/survey.jsonl"
RECOGNISED = "work/recognised.jsonl"
NAMED_PEOPLE = "work/named_cast.jsonl"
FOUND_MENTIONS = "work/mentions.jsonl"
THING_LABELS = "work/thing_labels.jsonl"
DRAFTS = "work/drafts.jsonl"
FILLED_DRAFTS = "work/lines.jsonl"
PROVENANCE = "work/tellings.jsonl"

EDITED_SCRIPT = "descriptions.edited-{}.srt"
"""A copy of a `descriptions.srt` that the user had changed."""

_OWN = {value for name, value in dict(globals()).items() if name.isupper()} | {KEYFRAMES, PORTRAITS, FIGURES}


def is_index_file(name: str) -> bool:
    """Whether an index has, or may come to have, a file at this path inside it. Some file systems ignore case."""
    top = name.casefold().partition("/")[0]
    return top in _OWN or top.startswith(EDITED_SCRIPT.partition("{")[0])
