"""Runs a JavaScript game under Node: at a console, or in its page."""
