"""Filling in the pages' templates. Users' text is escaped, so that it stays text."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from .shared import offline_import_map, stylesheet

REPORT = Path(__file__).with_name("report")


def render_page(template: Path, **values: Any) -> str:
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(template.parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return templates.get_template(template.name).render(**values)


def render_report(template: str, **values: Any) -> str:
    """A template that extends report.html, with the look and the scripts inside it."""
    scripts = offline_import_map(report=REPORT / "scripts")
    return render_page(
        REPORT / "templates" / template, stylesheet=stylesheet(), import_map=scripts, **values
    )
