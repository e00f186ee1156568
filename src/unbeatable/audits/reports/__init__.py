"""An audit in words, as text, HTML, CSV and JSON."""
