"""Speaking a script over its film."""
