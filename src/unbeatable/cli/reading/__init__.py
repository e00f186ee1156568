"""This package reads lists of moves and files of positions, as people really write them."""
