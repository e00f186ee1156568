"""A host is a process that runs a bot's code, and answers the requests of `protocol.py`."""
