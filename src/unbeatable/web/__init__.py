"""The page, the answers to its requests, and the two ways to run it: a server and an app."""
