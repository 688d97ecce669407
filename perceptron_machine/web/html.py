"""Fills in a page's template. Users' text is escaped, so that it stays text."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from . import shared


def render_page(template: Path, **values: Any) -> str:
    """Return a Jinja template filled with values. It may import from its folder and `shared/`."""
    import jinja2  # late, since most commands write no page

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, shared.FOLDER]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates.get_template(template.name).render(**values)
