"""The one pass over the frames: shots, keyframes, and the detectors that plug into it."""
