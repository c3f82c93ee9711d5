#!/usr/bin/env bash
# For cron: index what is new in an archive, two videos at a time, and print only the videos that failed.
#     nightly.sh ARCHIVE INDEX_DIR
set -uo pipefail
find "$1" -type f \( -iname '*.mp4' -o -iname '*.mkv' -o -iname '*.mov' \) -print0 |
  xargs -0 -r -n 20 -P 2 vidid index --no-describe --quiet --json --index-dir "$2" -- |
  jq -r 'select(.status == "failed").video'
