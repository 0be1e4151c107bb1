"""The command line with the toy study added: `python -m tests.runner.toy_cli`."""

from pathlib import Path

from runner.cli import main
from tasks import studies

TOY_STUDIES = str(Path(__file__).with_name("studies"))

if __name__ == "__main__":
    studies.__path__.append(TOY_STUDIES)
    main()
