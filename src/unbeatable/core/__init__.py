"""The types that everything else is written in."""
