"""A user's own function, named in a campaign as `module:function`."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tasks.errors import InputError, suggestion


def import_function(reference: str, folder: Path) -> Callable[..., Any]:
    """Import `module:function` from `folder`, or from the installed packages.

    Pass the result to a stage as an argument: its source then keys the stage, and the runner
    carries it to the workers.
    """
    module_name, _, name = reference.partition(":")
    sys.path.insert(0, str(folder.absolute()))
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise InputError(
            f"cannot import {module_name!r} from {folder} or the installed packages: "
            f"{type(error).__name__}: {error}."
        ) from error
    finally:
        sys.path.remove(str(folder.absolute()))
    functions = {key: value for key, value in vars(module).items() if callable(value)}
    if name not in functions:
        raise InputError(f"{module_name} has no function {name!r}. {suggestion(name, functions)}")
    return functions[name]
