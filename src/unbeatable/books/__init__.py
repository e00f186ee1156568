"""Books of proved positions, and the provers that read and write them."""
