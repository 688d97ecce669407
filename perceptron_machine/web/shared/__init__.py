"""The look, the template macros and the scripts that the lab and the report share.

| File | Job |
|---|---|
| `look.css` | Type, colours in light and dark, and the style of every shared part |
| `parts.html` | The markup of a verdict and of the player |
| `elements.js` | Making and finding HTML elements |
| `numbers.js` | Numbers as text |
| `svg.js` | SVG shapes and their paint |
| `chart.js` | A picture with its key, and one with axes |
| `plane.js` | Samples and lines in the plane |
| `bits.js` | Bits, drawn as a register, a grid of cells or a waveform |
| `timeline.js` | The type of a run's frames, and one step worked out in a table |
| `player.js` | The buttons and the slider that move through the frames |

The scripts are JavaScript modules, and need no build step. They import one another by folder and
name, as in `import { Chart } from "shared/chart.js"`. A page's import map says where such a name
leads: the lab's map leads to a file, and a report's to the script's own text.
tests/web/tsconfig.json gives the type checker the same folders, under `paths`.

No script does the perceptron's arithmetic. Python sends every score, weight and decision.
"""

from __future__ import annotations

from pathlib import Path

FOLDER = Path(__file__).parent


def stylesheet() -> str:
    """Return the text of the shared stylesheet, for a page that must work offline."""
    return (FOLDER / "look.css").read_text(encoding="utf-8")
