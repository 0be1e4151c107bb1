"""A user's own function, named in a campaign as `module:function`."""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tasks.errors import InputError, suggestion


def import_function(reference: str, folder: Path) -> Callable[..., Any]:
    """Import `module:function` from `folder`, the installed packages or the current folder.

    Pass the result to a stage as an argument: its source then keys the stage, and the runner
    carries it to the workers.
    """
    module_name, _, name = reference.partition(":")
    search_path = sys.path
    sys.path = [str(folder.absolute()), *search_path, str(Path.cwd())]
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise InputError(
            f"cannot import {module_name!r} from {folder} or the installed packages: "
            f"{type(error).__name__}: {error}."
        ) from error
    finally:
        sys.path = search_path
    functions = {key: value for key, value in vars(module).items() if callable(value)}
    if name not in functions:
        raise InputError(f"{module_name} has no function {name!r}. {suggestion(name, functions)}")
    return functions[name]
