"""Pictures of a position, drawn from its `View`."""
