"""Video, sound and subtitles in."""
