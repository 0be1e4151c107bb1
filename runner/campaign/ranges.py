"""Values that a campaign describes instead of listing them: ranges, samples, files and goals."""

import glob
import math
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from tasks.support.errors import InputError
from tasks.support.options import Options, key_error

MOST_CASES = 100_000
FIRST_TRIALS, _MOST_TRIALS = 64, 100_000
_DIGITS = 7


class Span(Options):
    """The numbers between two ends, which are included."""

    start: int | float = Field(alias="from")
    """The first value."""
    to: int | float
    """The last value."""
    log: bool = False
    """Space the values evenly in their logarithm."""

    @field_validator("start", "to", mode="before")
    @classmethod
    def _number(cls, given: Any) -> Any:
        if isinstance(given, bool) or not isinstance(given, int | float) or not abs(given) < 1e300:
            raise InputError(f"{given!r} is not a number. Write one, such as 0.5 or 1e-3.")
        return given if isinstance(given, int) else float(given)

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.start == self.to:
            raise key_error("to", f"both ends are {self.to}. Give another end, or a plain value.")
        for key, end in ("from", self.start), ("to", self.to):
            if self.log and end <= 0:
                raise key_error(key, f"{end} has no logarithm. Give an end above 0, or no 'log'.")
        return self

    def at(self, share: Fraction) -> float:
        """The value that far from the start, with seven digits, or more in a narrow span."""
        if share in (0, 1):
            return float(self.to if share else self.start)
        # The ends as they were written, in decimals, so that -0.1 to 0.2 meets 0 exactly.
        start, to = Fraction(str(self.start)), Fraction(str(self.to))
        exact = start * (to / start) ** float(share) if self.log else start + (to - start) * share
        further = math.floor(math.log10(max(abs(start), abs(to)) / abs(to - start)))
        return float(f"{float(exact):.{_DIGITS + max(further, 0)}g}")

    def whole_at(self, share: Fraction) -> int:
        """A whole number. Each is met by an equal range of shares, on the span's scale."""
        low, high = sorted([round(self.start), round(self.to)])
        past = high + 1
        return math.floor(low * (past / low) ** share if self.log else low + (past - low) * share)


class Range(Span):
    """Evenly spaced values, with both ends."""

    steps: Annotated[int, Field(ge=2, le=MOST_CASES)]
    """How many values there are."""

    def values(self) -> list[float]:
        return [self.at(Fraction(step, self.steps - 1)) for step in range(self.steps)]


class Find(Span):
    """Where in a span of one option the mean of a measure crosses a level."""

    option: str
    """The option to vary."""
    measure: str
    """The column whose mean is followed."""
    equals: float
    """The level."""
    precision: PositiveFloat
    """The half-width of the crossing's 95% interval, in the option's units."""
    most: PositiveInt = _MOST_TRIALS
    """The most trials for one case, over all the option's values."""


class Precision(Options):
    """As many trials as make an interval narrow enough."""

    precision: PositiveFloat
    """The half-width of the 95% interval."""
    of: str
    """The measure. With a `baseline`, its difference from that."""
    most: Annotated[int, Field(ge=2)] = _MOST_TRIALS
    """The most trials for one case."""


class Sample(Options):
    """Cases that fill a space evenly. Each further key is an option, with its span."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Span] = Field(init=False)

    count: Annotated[int, Field(ge=1, le=MOST_CASES, strict=True)]
    """How many cases there are. Raising it keeps the earlier ones."""

    @model_validator(mode="after")
    def _has_an_option(self) -> Self:
        if not self.spans:
            raise InputError("name an option to sample, as in 'beta: {from: 0.1, to: 1}'.")
        return self

    @property
    def spans(self) -> dict[str, Span]:
        return self.model_extra or {}

    def shares(self, seed: int) -> dict[str, list[Fraction]]:
        """For each option, its coordinate of the first points of a scrambled Sobol sequence."""
        from scipy.stats import qmc

        # scipy warns unless a power of two is drawn.
        points = qmc.Sobol(len(self.spans), rng=seed).random_base2((self.count - 1).bit_length())
        columns = dict(zip(sorted(self.spans), points[: self.count].T.tolist(), strict=True))
        return {key: list(map(Fraction, columns[key])) for key in self.spans}


class Files(Options):
    """A case for each file that a pattern matches. Further keys are the files' reading options."""

    model_config = ConfigDict(extra="allow")

    files: str
    """Such as `networks/*.csv`, where `**` stands for any folders."""

    def values(self, folders: Iterable[Path]) -> list[Any]:
        """The matches in the first of these folders that has any, in the order of their names."""
        for key in (options := self.model_extra or {}).keys() & {"path", "url", "label"}:
            raise InputError(f"each file has its own {key!r}, so leave it out beside 'files'.")
        pattern, tried = str(Path(self.files).expanduser()), list(folders)
        for folder in tried:
            # Unlike `Path.glob`, this takes an absolute pattern and passes over hidden files.
            names = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
            if paths := sorted(Path(x).as_posix() for x in names if not (folder / x).is_dir()):
                return [{"path": path, **options} if options else path for path in paths]
        raise InputError(
            f"no file matches {self.files!r} in {' or '.join(str(x.absolute()) for x in tried)}. "
            "Write the pattern from the campaign's folder, as in 'networks/*.csv'."
        )
