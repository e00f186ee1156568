"""This package answers the HTTP API's routes. It handles JSON, and has no sockets or processes."""
