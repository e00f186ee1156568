"""What the API answers. This is the only part of the server that runs a game's rules."""
