"""The compiled searches for Connect Four. Begin with `search.py`."""
