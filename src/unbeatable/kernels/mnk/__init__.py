"""The compiled searches for the m,n,k games: k in a row on a board of m by n cells."""
