"""This host runs a bot that is written in Python, with stand-ins for its windows."""
