"""`python -m unbeatable` is the same program as `unbeatable`."""

from unbeatable.cli.main import main

if __name__ == "__main__":
    main()
