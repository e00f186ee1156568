"""Each peer as a program: COLSxROWSxK in, a JSON line with the outcome and search time out."""
