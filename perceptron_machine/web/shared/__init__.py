"""The look and the drawing code that the lab and the report share.

| File | Job |
|---|---|
| `look.css` | Type, colours in light and dark, controls, cards, verdicts, tables and bits |
| `elements.js` | Making and finding HTML elements |
| `svg.js` | SVG shapes, the colours' names, and a drawing as a file of its own |
| `numbers.js` | Numbers, vectors and a line's equation as text |
| `chart.js` | Axes with ticks, and the way between values and pixels |
| `plane.js` | The plane: both lines, the positive side, the weight arrow, the grid, the points |

The scripts are JavaScript modules, and need no build step. They import one another by folder and
name, as in `import { drawPlane } from "shared/plane.js"`. The page's import map says where such a
name leads: the lab's to its server, and that of an offline page to the script's own text:

    <style>{{ stylesheet|safe }}</style>
    <script type="importmap">{{ import_map|tojson }}</script>
    <script type="module">import "report/main.js";</script>

Here `stylesheet` is `stylesheet()`, and `import_map` is `offline_import_map(report=FOLDER)`. The
page's Content-Security-Policy must allow `script-src 'unsafe-inline' data:`. `tsconfig.json` gives
the type checker the same folders, under `paths`.
"""

from __future__ import annotations

from base64 import b64encode
from pathlib import Path

FOLDER = Path(__file__).parent


def stylesheet() -> str:
    return (FOLDER / "look.css").read_text(encoding="utf-8")


def offline_import_map(**folders: Path) -> dict[str, dict[str, str]]:
    """An import map that holds the shared scripts, and those of `folders` under their keywords."""
    return {
        "imports": {
            f"{name}/{script.name}": "data:text/javascript;base64,"
            + b64encode(script.read_bytes()).decode()
            for name, folder in {"shared": FOLDER, **folders}.items()
            for script in sorted(folder.glob("*.js"))
        }
    }
