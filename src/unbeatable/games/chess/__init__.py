"""Chess, on the python-chess package. Only this folder imports it."""
