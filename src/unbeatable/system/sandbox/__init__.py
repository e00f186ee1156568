"""A stranger's code runs in this sandbox: Landlock and seccomp on Linux, or Seatbelt on macOS."""
