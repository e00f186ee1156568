"""This package finds one bot for each student of a class, and gives each student a mark."""
