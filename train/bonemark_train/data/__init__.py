"""From `DATA` on the command line to labelled pixels."""
