"""The largest inputs that are taken. Each is far above real use, and is checked before any work."""

PICTURE_PIXELS = 16_384 * 8_192
"""Four times an 8K frame."""
TEXT_BYTES = 64 * 2**20
"""Of subtitles or a script. A film's subtitles are about 0.1 MB."""
QUERY_CHARACTERS = 1000
