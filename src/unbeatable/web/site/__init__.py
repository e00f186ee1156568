"""This package builds the app, which is the page as static files that need no server."""
