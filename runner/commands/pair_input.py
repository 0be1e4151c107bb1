"""The pairs that a command is asked about: two arguments, or a file."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tasks.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Source = Annotated[str | None, typer.Argument(help="One pair's source, instead of --pairs.")]
Target = Annotated[str | None, typer.Argument(help="That pair's target.")]
PairsFile = Annotated[Path | None, typer.Option(help="A CSV file with the header source,target.")]


@dataclass(frozen=True)
class AskedPairs:
    """Make it before reading the graph, so that a slip is reported at once."""

    source: str | None
    target: str | None
    file: Path | None

    def __post_init__(self) -> None:
        given = (self.source is not None, self.target is not None, self.file is not None)
        if given not in ((True, True, False), (False, False, True)):
            raise InputError("Give either two nodes, SOURCE TARGET, or --pairs FILE.csv.")

    def read(self, labels: "pd.Index") -> "pd.DataFrame":
        import pandas as pd

        from tasks.graph.reading.pairs import read_pairs

        if self.file is not None:
            return read_pairs(self.file, labels)
        return pd.DataFrame({"source": [self.source], "target": [self.target]})
