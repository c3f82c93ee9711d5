"""What each stage reads from the index folder and writes to it. `pipeline` decides which of them run.

The work itself is in `extract`, `link` and `describe`, which know nothing of files.
"""
