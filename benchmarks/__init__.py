"""Unbeatable beside its peers. Run them with `make bench`."""
