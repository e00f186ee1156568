"""The programs start here. `python -m unbeatable` does the same as `unbeatable`."""

import sys


def main(*first: str) -> None:
    """Run the command line, with the arguments in `first` put before the user's own.

    Ctrl-C ends the program cleanly even while its modules are still being imported.
    """
    try:
        from unbeatable.cli import main as program

        program.main([*first, *sys.argv[1:]])
    except KeyboardInterrupt:
        sys.stderr.write("Interrupted.\n")
        sys.exit(130)


def uci() -> None:
    """Run `unbeatable uci`, for a chess GUI that starts an engine without arguments."""
    main("uci")


if __name__ == "__main__":
    main()
