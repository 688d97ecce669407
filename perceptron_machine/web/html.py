"""Fills in a page's template. Users' text is escaped, so that it stays text."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from . import shared

_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
"""A letter of Hebrew, Arabic or another script that is written from the right."""
_LAST_LETTER = re.compile(rf"""{_LETTER}(?!( *|[-_'"./]){_LETTER}|\u200e)""")
"""Such a letter at the end of a name, which may have several words, if it has no mark yet."""


def in_reading_order(text: str) -> str:
    """Put an invisible left-to-right mark after each name that is written from the right.

    Without it, a browser takes the numbers after such a name as part of it, and reverses the terms.
    """
    return _LAST_LETTER.sub("\\g<0>\u200e", text)


def render_page(template: Path, **values: Any) -> str:
    """Return a Jinja template filled with values. It may import from its folder and `shared/`."""
    import jinja2  # late, since most commands write no page

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, shared.FOLDER]),
        autoescape=True,
        finalize=lambda value: in_reading_order(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates.get_template(template.name).render(**values)
