"""What each route of the HTTP API answers: JSON in and JSON out, with no socket or process."""
