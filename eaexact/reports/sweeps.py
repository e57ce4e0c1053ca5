"""What `eaexact sweep` prints. Each point's answer is a dict of columns."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from eaexact.analysis.sweeps.points import Sweep
from eaexact.analysis.sweeps.tables import Columns, rows_of
from eaexact.display.cells import arithmetic_of
from eaexact.display.table import Table


def report(
    sweep: Sweep[Columns], caption: str, path: Path | None, across: str | None = None
) -> tuple[Table, dict[str, Any]]:
    """The table, and the JSON document."""
    kinds = []
    records = []
    for point in sweep:
        kind = None if point.error else arithmetic_of(point.answer)
        for row in rows_of(point.at, point.answer or {}):
            kinds.append(kind or "failed")
            outcome = {"arithmetic": kind, **row.answers} if kind else {"error": point.reason}
            records.append({"at": point.at, **outcome})
    table = sweep.table(across)
    if len(set(kinds)) > 1 and across is None:  # A column says which arithmetic each point used.
        rows = [[*row, kind] for row, kind in zip(table.rows, kinds, strict=True)]
        table = Table([*table.columns, "arithmetic"], rows, notes=table.notes)
    notes = list(table.notes)
    if path:
        reused = sum(point.reused for point in sweep)
        had = f", which had {reused} of them" if reused else ""
        notes.append(f"Results are in {path}{had}.")
    document = {"caption": caption, "parameters": sweep.parameters, "rows": records}
    if sweep.divisor:
        document["divided_by"] = sweep.divisor
    return replace(table, title=caption, notes=notes), document
