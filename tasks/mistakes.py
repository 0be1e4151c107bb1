"""A validation error as a place and one plain sentence."""

import re
import reprlib

from pydantic import ValidationError

from tasks.errors import suggestion

Place = tuple[str | int, ...]


def explain(error: ValidationError) -> tuple[Place, str]:
    """The keys that lead to the first mistake, and what is wrong there."""
    first = error.errors()[0]
    place, context = first["loc"], first.get("ctx", {})
    if first["type"] == "key":
        return (*place, context["key"]), context["message"]
    if first["type"] == "value_error":
        return place, str(context["error"])
    if first["type"] == "missing":
        return place, "this key is required. Add it."
    value = reprlib.repr(first["input"])
    if first["type"] == "literal_error":
        choices = re.findall("'(.*?)'", context["expected"])
        return place, f"{value} is not a choice. {suggestion(first['input'], choices)}"
    if first["type"] in ("tuple_type", "list_type"):
        return place, f"{value} should be a list, as in [a, b]."
    if first["type"] in ("model_type", "dict_type"):
        return place, f"{value} should be a block of 'key: value' lines."
    return place, f"{value} is not valid: {first['msg'][0].lower()}{first['msg'][1:]}."
