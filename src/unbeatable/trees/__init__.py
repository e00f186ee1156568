"""The game tree behind an answer: how it is grown and searched, and one file a format."""
