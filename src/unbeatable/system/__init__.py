"""Files, child processes and threads: what the product needs of the operating system."""
