"""The command line with the toy study added: `python -m tests.runner.toy_cli`."""

import sys
from importlib import import_module
from pathlib import Path

from runner.cli import main
from tasks import studies
from tasks.studies.catalogue import STUDIES

TOY_STUDIES = str(Path(__file__).with_name("studies"))

if __name__ == "__main__":
    studies.__path__.append(TOY_STUDIES)
    STUDIES["toy"] = "toy"
    # Workers have no toy study to import.
    if "--serial" not in sys.argv:
        import cloudpickle

        cloudpickle.register_pickle_by_value(import_module("tasks.studies.toy"))
    main()
