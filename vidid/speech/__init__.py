"""When someone speaks, from the sound and the subtitles."""
