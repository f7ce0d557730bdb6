"""`disrex mace`: from a file of judgments to labels."""

import contextlib
import functools
import io
import logging
import sys
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from ...common.errors import UserError
from ...common.output import check_output
from ...common.tables import write_table
from ..judgments.indexed import Judgments
from ..judgments.judgment_file import JudgmentFile
from ..judgments.mace import MaceFit, fit_mace
from ..judgments.reading import read_controls, read_judgments
from ..settings import MaceSettings
from ..sheets import delimiter_of, save_table, saving

logger = logging.getLogger(__name__)


def aggregate(settings: MaceSettings) -> dict[str, Any]:
    """Write each item's label and posteriors, and return a summary."""
    _check_outputs(settings)
    read = read_judgments(Path(settings.judgments), settings)
    judgments = Judgments.of(read.triples, read.controls | _controls(settings, read))
    _describe(read, judgments)
    fit = fit_mace(judgments, settings)

    kept = fit.most_certain(settings.threshold)
    with saving(Path(settings.out)) if settings.out else contextlib.nullcontext(sys.stdout) as file:
        _write_labels(file, judgments, fit, kept, delimiter_of(Path(settings.out or "")))
    if settings.competence:
        _write_competence(Path(settings.competence), judgments, fit)
    return {
        "items": len(judgments.items),
        "labelled": int(kept.sum()),
        "controls": int((judgments.controls >= 0).sum()),
        "workers": len(judgments.workers),
        "judgments": len(judgments.item),
        "tainted": read.tainted.total(),
        "log_likelihood": fit.log_likelihood,
    }


def _check_outputs(settings: MaceSettings) -> None:
    inputs = [name for name in (settings.judgments, settings.controls) if name]
    outputs = [Path(name) for name in (settings.out, settings.competence) if name]
    if len({path.resolve() for path in outputs}) < len(outputs):
        raise UserError(f"--out and --competence are both {settings.out}. Give each a file of its own.")
    for path in outputs:
        check_output(path, inputs)


def _describe(read: JudgmentFile, judgments: Judgments) -> None:
    """Log what was read, so that a stray label shows."""
    repeated = len(read.triples) - len(judgments.item)
    if repeated:
        logger.warning("%d judgments repeat a worker on an item. The first of each is kept.", repeated)
    counts = np.bincount(judgments.label, minlength=len(judgments.labels))
    uses = dict(zip(judgments.labels, counts, strict=True))
    logger.info("Labels: %s", ", ".join(f"{label} ({count:,})" for label, count in uses.items()))
    unused = [label for label, count in uses.items() if not count]
    if unused:
        logger.warning("No annotator gave these labels of the controls: %s.", ", ".join(unused))


def _controls(settings: MaceSettings, read: JudgmentFile) -> dict[str, str]:
    if not settings.controls:
        return {}
    controls = read_controls(Path(settings.controls), read)
    unknown = controls.keys() - {item for item, _, _ in read.triples}
    if len(unknown) == len(controls):
        example = f", whose items have names such as {read.triples[0][0]!r}" if read.triples else ""
        raise UserError(f"{settings.controls} labels no item of {read.path}{example}.")
    if unknown:
        logger.warning("%d controls have no judgments, such as %r.", len(unknown), min(unknown))
    return controls


def _write_competence(path: Path, judgments: Judgments, fit: MaceFit) -> None:
    agrees = judgments.label == fit.labels[judgments.item]
    counts = np.bincount(judgments.worker)
    agreement = np.bincount(judgments.worker, weights=agrees) / counts
    columns = judgments.workers, fit.competence.round(6).tolist(), agreement.round(6).tolist(), counts
    save_table(path, ["worker", "competence", "agreement", "judgments"], zip(*columns, strict=True))


def _write_labels(file: TextIO, judgments: Judgments, fit: MaceFit, kept: np.ndarray, delimiter: str) -> None:
    """The posteriors are most of the cells, and few differ: each is formatted once, and joined to the others' lines."""
    names = [*judgments.labels, ""]
    columns = (
        judgments.items,
        [names[label] for label in np.where(kept, fit.labels, -1).tolist()],
        fit.posteriors.max(axis=1).round(6).tolist(),
        fit.entropies.round(6).tolist(),
        np.where(judgments.controls >= 0, "true", "false").tolist(),
    )
    header = ["item", "label", "confidence", "entropy", "control", *(f"p_{label}" for label in judgments.labels)]
    others = io.StringIO()
    write_table(others, header, zip(*columns, strict=True), delimiter)
    first, *lines = others.getvalue().splitlines()  # no name holds a line break, once tidied
    file.write(f"{first}\r\n")
    cell = functools.cache(lambda millionths: f"{delimiter}{millionths / 1e6}")
    for line, row in zip(lines, np.rint(fit.posteriors * 1e6).astype(np.int32), strict=True):
        file.write(f"{line}{''.join(map(cell, row.tolist()))}\r\n")
