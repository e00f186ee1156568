"""A workspace gives one bot a copy of its own files, and starts its processes in a sandbox."""
