"""Addresses without their credentials, for messages and records."""

import re
from typing import Any

# A secret may itself hold "/", "#" or "@", so everything up to the last "@" goes.
_ADDRESS = re.compile(r"\b(\w+://)(?:\S*@)?([^\s?]*)(?:\?\S*)?")
# The errors of HTTP libraries quote pieces of an address: a path with its query, or, where they
# mistake a password for a port, that and the host.
_PIECE = re.compile(r"""(?<![^\s'"])(/[^\s?]*)\?[^\s=]*=\S*|(nonnumeric port: ')\S*@""")


def without_secrets(data: Any) -> Any:
    """Text, or lists and dicts of it, with each address's user, password and query removed."""
    if isinstance(data, dict):
        return {without_secrets(key): without_secrets(value) for key, value in data.items()}
    if isinstance(data, list):
        return [without_secrets(each) for each in data]
    return _PIECE.sub(r"\1\2", _ADDRESS.sub(r"\1\2", data)) if isinstance(data, str) else data
