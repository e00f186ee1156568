"""This package plays many games between two players for `match`, and reports the results."""
