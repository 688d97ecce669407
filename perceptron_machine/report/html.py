"""Filling in the pages' templates. Users' text is escaped, so that it stays text."""

from __future__ import annotations

from typing import Any


def render_page(template: str, **values: Any) -> str:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates.get_template(template).render(**values)
