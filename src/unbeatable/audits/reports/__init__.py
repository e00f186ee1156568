"""This package puts an audit into words, and writes it as text, HTML, CSV or JSON."""
