"""The page, and the JSON API under it."""
