"""One file for each stage, named as its key in the manifest. `pipeline` decides which of them run.

A stage says what it reads and writes, and hands the work to the subject packages, which know nothing of files.
It imports those only when it runs, so that a command with nothing to do starts at once.
"""
