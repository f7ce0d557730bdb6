"""Keeping a finished model's int8 export in its folder."""

import dataclasses

from ..common.formats import MODEL
from ..common.output import Output
from ..modeling.int8_files import HEAD, INT8_FOLDER, read_export
from .record import RunRecord


def keep_export(output: Output, record: RunRecord) -> None:
    if read_export(output.folder / INT8_FOLDER, output.folder) and record.export_files:
        return
    from ..modeling.int8_export import export_int8

    (output.folder / INT8_FOLDER / HEAD).unlink(missing_ok=True)  # of an earlier run; not every model has one
    with output.staging() as staged:
        folder = staged / INT8_FOLDER
        folder.mkdir()
        export_int8(output.folder, folder)
        record.export_files = sorted(f"{INT8_FOLDER}/{path.name}" for path in folder.iterdir())
        MODEL.write(staged, dataclasses.asdict(record))
