"""What the commands print."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..dataset_script.record import DatasetRecord


def table(rows: Sequence[Sequence[Any]]) -> str:
    """Aligned columns: the first to the left, the rest to the right."""
    cells = [[_cell(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(cell.rjust(widths[i]) if i else cell.ljust(widths[i]) for i, cell in enumerate(row)).rstrip()
        for row in cells
    )


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def dataset_summary(record: DatasetRecord, folder: str | Path) -> str:
    funnel = dict(record.funnel)
    parts = [
        f"{title}: " + ", ".join(f"{count:,} {what}" for what, count in funnel.pop(group).items())
        for group, title in (("kb", "Knowledge base"), ("lines", "Lines"))
        if group in funnel
    ]
    if funnel:
        steps = dict.fromkeys(step for counts in sorted(funnel.values(), key=len, reverse=True) for step in counts)
        parts.append(table([["", *funnel], *([step, *(f.get(step, 0) for f in funnel.values())] for step in steps)]))
    sizes = [[split, *size.values()] for split, size in record.counts["all"].items()]
    parts.append(table([["", "bags", "not NA", "sentences"], *sizes]))
    drawn = " disrex drew the splits." if record.origin == "import" and record.hashed_splits else ""
    parts.append(
        f"Wrote {len(record.relations) - 1} relations and NA, in {', '.join(record.languages)}.{drawn} "
        f'Open it with load_dataset("{folder}").'
    )
    return "\n\n".join(parts)


def evaluation_summary(results: Mapping[str, Any]) -> str:
    return table(list(results.items()))


def predictions_summary(examples: Sequence[tuple[Mapping[str, Any], Mapping[str, Any]]]) -> str:
    """Each (row, prediction) as its sentence, and beneath it the predicted relations."""
    lines = []
    for row, prediction in examples:
        found = ", ".join(f"{name} ({prediction['scores'][name]:.2f})" for name in prediction["relations"])
        lines += [row["sentences"][0]["text"], f"  {row['head_name']} -> {row['tail_name']}: {found or 'no relation'}"]
    return "\n".join(lines)
