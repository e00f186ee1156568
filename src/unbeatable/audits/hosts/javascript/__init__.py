"""This package runs a JavaScript game under Node, at a console or in the game's page."""
