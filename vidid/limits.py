"""The largest inputs that are taken. Each is far above real use, and is checked before any work."""

PICTURE_PIXELS = 12_288 * 6_144
"""Over twice an 8K frame."""
SMALL_FILE_BYTES = 32 * 2**20
"""Of subtitles, a script or a photograph of the cast. A film's subtitles are about 0.1 MB."""
BRIEF_CHARACTERS = 20_000
"""It is sent with every request."""
QUERY_CHARACTERS = 1000
