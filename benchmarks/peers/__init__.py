"""Each side of a race as a program: a game in, a JSON line with the outcome and search time out."""
