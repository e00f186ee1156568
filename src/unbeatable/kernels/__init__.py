"""Compiled searches on integers and arrays. `target` chooses what compiles and runs them."""
