"""From picture and sound to shots, keyframes, tracks, people and speech."""
