"""A folder of videos in the browser: its items, search, the people who recur, and a bin of hits."""
