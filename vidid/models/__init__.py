"""The networks: one small wrapper each, opened through `runtime` and handed out by `loader`."""
