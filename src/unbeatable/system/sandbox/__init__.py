"""The sandbox in which a stranger's code runs: Landlock and seccomp on Linux, Seatbelt on macOS."""
