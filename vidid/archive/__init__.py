"""A collection seen as a whole: a catalogue record for each item, and the people who recur."""
