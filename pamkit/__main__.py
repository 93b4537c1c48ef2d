"""`python -m pamkit` is the `pamkit` command."""

from pamkit.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
