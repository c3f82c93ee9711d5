#!/usr/bin/env bash
# For each video, the seconds for which a person is on screen.
#     screen_time.sh NAME ARCHIVE
set -euo pipefail
vidid search --person "$1" --limit 10000 --json --quiet -- '' "$2" |
  jq -rs 'group_by(.video)[] | [(map(.end - .start) | add | round), .[0].video] | @tsv'
