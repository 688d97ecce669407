"""Collects the files of the lab's page, for the local server or for a static site."""

from __future__ import annotations

import hashlib
import json
from base64 import b64encode
from pathlib import Path

from .. import shared
from ..html import render_page
from ..verdicts import AGREEMENT, LEARNING, PageVerdict
from .fields import CSV_LABELS
from .mark1 import PICTURES
from .upload import READING

PAGE = Path(__file__).parent / "page"
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def page_files(transport: str = "./lab/http.js") -> dict[str, bytes]:
    """Return the contents of each of the page's files, by its path.

    `transport` is the path of the script that carries the page's questions to Python.
    """
    files = {
        f"{name}/{path.name}": path.read_bytes()
        for name, folder in {"lab": PAGE, "shared": shared.FOLDER}.items()
        for path in folder.iterdir()
        if path.suffix in (".css", ".js")
    }
    imports = {"shared/": "./shared/", "lab/": "./lab/", "transport": transport}
    import_map = json.dumps({"imports": imports})
    page = render_page(
        PAGE / "index.html",
        import_map=import_map,
        digest=b64encode(hashlib.sha256(import_map.encode()).digest()).decode(),
        pictures=PICTURES,
        labels=CSV_LABELS,
        reading=READING,
        learning=PageVerdict(LEARNING),
        agreement=PageVerdict(AGREEMENT),
    )
    return files | {"index.html": page.encode()}
