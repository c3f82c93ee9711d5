#!/usr/bin/env bash
# Check a film's script, then write a cue sheet and a narrated film. Stops if the script has a timing error.
#     deliver.sh VIDEO FOLDER
set -euo pipefail
video=$1 folder=$2
mkdir -p -- "$folder"
index=$(vidid describe -- "$video")
vidid check --video "$video" -- "$index/descriptions.srt"
vidid script export --start-timecode 10:00:00:00 -o "$folder/cues.csv" -- "$video"
vidid narrate -o "$folder/described.mkv" -- "$video"
