"""Finding fonts for the scripts that matplotlib's own font lacks, such as Chinese."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path


def fonts_for(texts: Iterable[str]) -> tuple[list[str], set[str]]:
    """Return the font families that these texts need, and the characters that no font has."""
    from matplotlib import font_manager

    own = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    families = [own.family_name]
    missing = {c for c in set("".join(texts)) if c.isprintable() and not own.get_char_index(ord(c))}
    # matplotlib's cached list would lack a font that was installed after its first use.
    for path in sorted(font_manager.findSystemFonts(), key=_plainest_first) if missing else ():
        try:
            font = font_manager.get_font(path)
        except (OSError, RuntimeError):  # a file that FreeType cannot read
            continue
        found = {c for c in missing if font.get_char_index(ord(c))}
        boxes = "lastresort" in font.family_name.lower().replace(" ", "")
        if found and font.scalable and not boxes:
            font_manager.fontManager.addfont(path)
            families.append(font.family_name)
            missing -= found
        if not missing:
            break
    return families, missing


def _plainest_first(path: str) -> tuple[bool, bool, str]:
    """Sort font files so that upright ones without serifs come first."""
    name = Path(path).name.lower()
    return any(style in name for style in ("bold", "italic", "oblique")), "serif" in name, name
