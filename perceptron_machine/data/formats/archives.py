"""What the binary formats share: a look into a zip archive, and one message for any damage."""

from __future__ import annotations

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from perceptron_model.errors import InputError

from .. import limits
from ..source import Source


@contextmanager
def reporting_damage(source: Source) -> Iterator[None]:
    """A damaged archive can trip its reader anywhere, with an error of any type."""
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles and such
            yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"{source.name} is damaged, cut short or not plain data ({str(error)[:200]}). "
            "Save it again, or as CSV."
        ) from None


def is_workbook(source: Source) -> bool:
    """Whether the archive is a workbook, and not an npz. Any other is refused."""
    with reporting_damage(source), zipfile.ZipFile(source.file) as archive:
        limits.check_bytes(source.name, sum(m.file_size for m in archive.infolist()), unpacked=True)
        names = archive.namelist()
    source.file.seek(0)
    workbook = any(name.startswith("xl/") for name in names)
    if not workbook and not all(name.endswith(".npy") for name in names):
        raise InputError(
            f"{source.name} is an archive, but neither xlsx nor npz. Unpack it, or save the table "
            "as CSV or xlsx."
        )
    return workbook
