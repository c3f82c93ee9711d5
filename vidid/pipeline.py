"""The stages, in order, with all that each reads and writes.

    picture → clusters, figures → figure_owners, survey ─┬→ link, photographs ─┬→ edit ─┬→ transcript, entities
    subtitles, sound → words → speech → voices ──────────┴→ text ─┬→ casting → observe ─┴→ write ─┬→ fill → render
                                                                  └→ draft ───────────────────────┘
    music, which only the captions read, and facts, which only the catalogue reads

A chat describer does `casting`, `observe` and `write`. The small describer does `draft`, which adds to `entities`.
A sound file is not described, and the files of the visual stages are empty for it.
`words` also takes spellings from the writing that `picture` has read, if it has run.
`store/layout.py` has the files and `records.py` their records. `planning.py` decides which stages must run, and
`running.py` runs them. The user's edits enter only at the stages that follow them, so an edit costs no inference.
"""

from vidid.models import registry as m
from vidid.stages.declaration import (
    AS_WRITTEN,
    ENTITY_EDITS,
    MENTION_FILE,
    NAMED_SERVER,
    PEOPLE_EDITS,
    PHOTOGRAPHS,
    SCRIPT_EDITS,
    SPEECH_EDITS,
    SUBTITLE_FILE,
    VIDEO,
    Stage,
)
from vidid.store import layout as f

COMMANDS = {
    "extract": {"extract"},
    "link": {"extract", "link"},
    "fillin": {"extract", "link"},
    "describe": {"extract", "link", "describe"},  # link gives people their names
    "index": {"extract", "link", "describe"},
}
"""The commands whose stages each command brings up to date."""
TRANSCRIBING = {"voices", "music"}
"""The last stages that `vidid transcribe` needs."""
CHAT = ("describer", "describer_model", "brief", "script_language")

# fmt: off
STAGES = [
    Stage("facts", "extract",
          needs=(VIDEO,),
          writes=(f.FACTS,)),
    Stage("subtitles", "extract",
          needs=(VIDEO, SUBTITLE_FILE), consults=(f.CUES_AS_READ, f.SUBTITLE_SOURCE, AS_WRITTEN, "subs"),
          writes=(f.CUES_AS_READ, f.CUES, f.SUBTITLE_SOURCE),
          settings=("subs_lang", "subs_track", "subs_encoding", "subs_offset"), revision=2, may_be_partial=True),
    Stage("sound", "extract",
          needs=(VIDEO,),
          writes=(f.VOICED, f.SPEECH_TRACK),
          settings=("audio_track",), models=(m.SILERO, m.SEGMENTER), revision=2),
    Stage("music", "extract",
          needs=(VIDEO,), consults=(f.SPEECH_TRACK,),
          writes=(f.SOUNDS,),
          settings=("audio_track",), models=(m.MUSIC,)),
    Stage("picture", "extract", is_visual=True,
          needs=(VIDEO,),
          writes=(f.SHOTS, f.KEYFRAMES, f.KEYFRAME_VECTORS, f.FRAMES, f.FRAME_PICTURES, f.TEXT_LINES,
                  f.FACE_TRACKS, f.PORTRAITS, f.TRACK_VECTORS, f.RECOGNISER_VECTORS),
          settings=("face_rate", "image_model", "face_model", "portraits", "search_seconds"),
          models=(m.RETINAFACE, m.SIGLIP, m.PP_OCR, m.RECOGNISER), revision=4, may_be_partial=True),
    Stage("words", "extract",
          needs=(VIDEO, PHOTOGRAPHS, f.CUES, f.VOICED), consults=("audio_track", f.SPEECH_TRACK, f.TEXT_LINES),
          writes=(f.WORDS,),
          settings=("transcribe", "transcriber", "language", "vocabulary"), models=(m.WHISPER,), revision=2),
    Stage("speech", "extract",
          needs=(f.CUES, f.VOICED), uses=(f.WORDS,), consults=("subs_offset",),
          writes=(f.SPEECH, f.DIALOGUE)),
    Stage("voices", "extract",
          needs=(VIDEO, f.CUES, f.VOICED, f.WORDS, f.DIALOGUE), consults=("audio_track", f.SPEECH_TRACK),
          writes=(f.TURNS, f.HEARD),
          settings=("voice_model",), models=(m.VOICES, m.SILERO, m.SEGMENTER), revision=2),
    Stage("text", "extract", is_visual=True,
          needs=(f.SHOTS, f.TEXT_LINES, f.FACE_TRACKS, f.VOICED, f.DIALOGUE),
          writes=(f.TEXT,),
          models=(m.DISTILBERT, m.MINILM), revision=3),
    Stage("clusters", "extract", is_visual=True,
          needs=(f.FACE_TRACKS, f.PORTRAITS, f.TRACK_VECTORS, f.RECOGNISER_VECTORS),
          writes=(f.FOUND_TRACKS, f.FOUND_PEOPLE),
          settings=("person_distance",), consults=(f.TEXT,), models=(m.SIGLIP,), revision=4),
    Stage("figures", "extract", is_visual=True,
          needs=(f.SHOTS, f.KEYFRAMES, f.FRAMES, f.FRAME_PICTURES, f.FACE_TRACKS, f.TRACK_VECTORS),
          consults=(f.TEXT,),
          writes=(f.FIGURE_TRACKS, f.FIGURES, f.FIGURE_VECTORS),
          settings=("bodies",), models=(m.DETR, m.SIGLIP)),
    Stage("figure_owners", "extract", is_visual=True,
          needs=(f.FOUND_TRACKS, f.FOUND_PEOPLE, f.PORTRAITS, f.TRACK_VECTORS,
                 f.FIGURE_TRACKS, f.FIGURES, f.FIGURE_VECTORS),
          writes=(f.FOUND_BODIES, f.FOUND_UNSEEN),
          models=(m.SIGLIP,), revision=2),
    Stage("survey", "link", is_visual=True,
          needs=(f.SHOTS, f.KEYFRAME_VECTORS, f.DIALOGUE, f.TEXT),
          writes=(f.SURVEY,),
          models=(m.SIGLIP,), revision=2),
    Stage("chapters", "link",
          needs=(f.SHOTS, f.TEXT, f.DIALOGUE),
          writes=(f.CHAPTERS,),
          models=(m.MINILM,)),
    Stage("photographs", "extract", is_visual=True,
          needs=(PHOTOGRAPHS, f.FOUND_TRACKS, f.TRACK_VECTORS, f.RECOGNISER_VECTORS), consults=("face_model",),
          writes=(f.RECOGNISED,),
          settings=("cast",), models=(m.RETINAFACE, m.SIGLIP, m.RECOGNISER)),
    Stage("link", "link", is_visual=True,
          needs=(MENTION_FILE, f.CUES, f.DIALOGUE, f.TEXT, f.SHOTS, f.KEYFRAMES, f.KEYFRAME_VECTORS,
                 f.FOUND_TRACKS, f.FOUND_PEOPLE, f.TRACK_VECTORS),
          uses=(f.HEARD, f.SURVEY),
          writes=(f.NAMED_PEOPLE, f.FOUND_MENTIONS, f.THING_LABELS, f.WRITTEN_NAMES),
          settings=("kind", "vocabulary", "inference", "mentions"), models=(m.SIGLIP, m.DISTILBERT), revision=4),
    Stage("casting", "describe",
          needs=(f.FOUND_TRACKS, f.FOUND_PEOPLE, f.PORTRAITS, f.TRACK_VECTORS,
                 f.FOUND_BODIES, f.FOUND_UNSEEN, f.FIGURE_TRACKS, f.FIGURES, f.FIGURE_VECTORS),
          writes=(f.ROLES, f.CAST_CORRECTIONS),
          settings=CHAT, consults=(NAMED_SERVER,), describer="chat", may_be_partial=True),
    Stage("observe", "describe",
          needs=(VIDEO, f.SHOTS, f.KEYFRAMES, f.FRAMES, f.FRAME_PICTURES, f.TEXT, f.DIALOGUE,
                 f.FOUND_TRACKS, f.PORTRAITS, f.FOUND_BODIES, f.FIGURES, f.ROLES, f.CAST_CORRECTIONS),
          writes=(f.OBSERVED, f.CORRECTIONS),
          settings=CHAT, consults=(NAMED_SERVER, f.HEARD), describer="chat", may_be_partial=True),
    Stage("edit", "extract",
          needs=(PEOPLE_EDITS, f.DIALOGUE, f.FOUND_TRACKS, f.FOUND_PEOPLE, f.RECOGNISED, f.PORTRAITS, f.TRACK_VECTORS),
          uses=(f.NAMED_PEOPLE, f.FOUND_BODIES, f.FOUND_UNSEEN, f.FIGURES, f.FIGURE_VECTORS, f.ROLES, f.CORRECTIONS),
          writes=(f.TRACKS, f.BODIES, f.PEOPLE, f.UNSEEN),
          models=(m.SIGLIP,), follows_edits=True),
    Stage("transcript", "extract",
          needs=(SPEECH_EDITS, f.CUES, f.HEARD, f.TRACKS, f.PEOPLE, f.UNSEEN), consults=(f.TEXT,),
          writes=(f.TRANSCRIPT, f.SPEAKERS),
          follows_edits=True),
    Stage("write", "describe",
          needs=(f.SHOTS, f.DIALOGUE, f.ROLES, f.OBSERVED),
          writes=(f.WRITTEN,),
          settings=CHAT, consults=(NAMED_SERVER, SCRIPT_EDITS, f.PEOPLE, f.UNSEEN, f.HEARD, "wpm"),
          describer="chat", may_be_partial=True),
    Stage("draft", "describe",
          needs=(f.DIALOGUE, f.TEXT, f.SURVEY, f.SHOTS, f.KEYFRAMES, f.KEYFRAME_VECTORS, f.FRAMES, f.FRAME_PICTURES,
                 f.FOUND_TRACKS, f.FOUND_PEOPLE, f.FOUND_BODIES, f.FOUND_UNSEEN),
          writes=(f.DRAFTS, f.CAPTION_LABELS),
          settings=(*CHAT, "extended", "seconds_per_line"),
          models=(m.SMOLVLM, m.BLIP), describer="small", revision=3, may_be_partial=True),
    Stage("entities", "link", is_visual=True,
          needs=(f.SHOTS, f.FOUND_TRACKS, f.FOUND_MENTIONS, f.THING_LABELS, f.TRACKS, f.BODIES, f.PEOPLE, f.UNSEEN),
          uses=(ENTITY_EDITS, f.SURVEY, f.CAPTION_LABELS, f.WRITTEN_NAMES),
          writes=(f.MENTIONS, f.LABELS, f.ENTITIES, f.ENTITIES_SRT),
          settings=("kind",), follows_edits=True),
    Stage("fill", "describe",
          needs=(f.WRITTEN, f.DRAFTS, f.FOUND_TRACKS, f.FOUND_PEOPLE, f.FOUND_BODIES, f.FOUND_UNSEEN),
          writes=(f.FILLED_DRAFTS,),
          consults=("describer",), models=(m.FILLIN, m.DISTILBERT), revision=4),
    Stage("render", "describe",
          needs=(f.SHOTS, f.DIALOGUE, f.TEXT, f.FOUND_TRACKS, f.TRACKS, f.BODIES, f.PEOPLE, f.UNSEEN),
          uses=(SCRIPT_EDITS, f.FILLED_DRAFTS, f.OBSERVED),
          consults=(SCRIPT_EDITS, f.FOUND_BODIES, f.ROLES, f.CORRECTIONS),
          writes=(f.EVENTS, f.DESCRIPTIONS, f.DESCRIPTIONS_SRT, f.OMITTED, f.PROVENANCE, f.RESERVE),
          settings=("ids", "wpm", "extended"), revision=2, follows_edits=True),
]
# fmt: on
