"""Pictures of a `View`, as text and as SVG. Nothing here knows a game."""
