"""This package is the command line, with one module for each command. Only this package prints."""
