"""This package draws a `View` as text or as SVG. It knows nothing of any particular game."""
