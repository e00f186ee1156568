"""This package has the web server, and the child processes in which it runs the API."""
