"""This folder loads a user's own game, finds the files of its code, and reads their source."""
