"""This package deals with the operating system: files, child processes, threads and sandboxes."""
