"""The options of the hyperbolic embedder, apart from it so that `--help` need not import it."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from tasks.support.feature import Flag
from tasks.support.options import MOST_DIMENSIONS


def _dimension(given: Any) -> Any:
    word = str(given).strip().casefold().removesuffix(".0")
    if word != "auto" and word not in map(str, range(2, MOST_DIMENSIONS + 1)):
        raise ValueError(
            f"{given!r} is not valid. Give a whole number from 2, the disk, to {MOST_DIMENSIONS}, "
            "or auto."
        )
    return word if word == "auto" else int(word)


Dimension = Annotated[int | Literal["auto"], BeforeValidator(_dimension), Flag(metavar="D|auto")]
