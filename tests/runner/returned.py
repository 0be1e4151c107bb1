"""What trials returned, stored and read back without running a campaign."""

from itertools import product

import pyarrow as pa

from runner.results.stored_rows import StoredRows
from runner.results.summaries import summaries_of
from runner.storage.codec import encode_table
from runner.storage.folder import Folder
from runner.storage.records import Provenance, SectionRecord, TableLabel
from runner.storage.rows import as_rows, numbered
from runner.storage.store import Piece, Store


def stored(trial, trials, *, cases=1, replicates=1, batch=1000, group_by=()):
    """The rows of `trial(case, replicate, number)`, which may return None for a failure."""
    # The store is never asked to write, so it holds the pieces in memory.
    store, sections = Store(Folder("never written")), []
    for case, replicate in product(range(cases), range(replicates)):
        shelf = f"{case}-{replicate}"
        columns = ({"case": case} if cases > 1 else {}) | {"replicate": replicate}
        sections.append(SectionRecord(columns, shelf, shelf, trials, "trial", []))
        waiting = {}
        for number in range(trials):
            if (value := trial(case, replicate, number)) is not None:
                waiting[number] = as_rows(value)
            if waiting and (value is None or len(waiting) == batch or number == trials - 1):
                payload = encode_table(numbered(waiting))
                store.save(Piece(shelf, min(waiting), max(waiting) + 1, 0.0, payload=payload))
                waiting = {}
    return StoredRows(sections, store, group_by, own=True)


def tables_of(rows):
    return {
        key: pa.concat_tables([rows.schema(key).empty_table(), *rows.tables(key)])
        for key in rows.shape.tables
    }


def summarised(rows, key="", **asked):
    provenance = Provenance(name="", description="", seed=0, campaign={}, inputs={}, versions={})
    swept = [name for name in rows.constants.column_names if name != "replicate"]
    known = {"experiment": "x", "study": "sims:f", "tables": [""], "absent": []}
    label = TableLabel(provenance=provenance, swept=swept, **known, **asked)
    return summaries_of(rows.observations(key), label)
