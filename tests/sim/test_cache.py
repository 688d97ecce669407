"""A cache entry that was damaged is made again."""

import shutil

import pytest

from perceptron_sim import tools

DAMAGE = {
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-200]),
    "changed": lambda path: path.write_bytes(path.read_bytes()[::-1]),
    "removed": lambda path: path.unlink(),
    "renamed": lambda path: path.rename(path.with_name("other")),
    "joined by another": lambda path: path.with_name("stray.v").touch(),
    "gone with its folder": lambda path: shutil.rmtree(path.parent),
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PERCEPTRON_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_entry_is_made_again_once(damage):
    content, made = bytes(range(256)), []

    def make(folder):
        made.append((folder / "product").write_bytes(content))

    DAMAGE[damage](tools.cached("kind", ["key"], make) / "product")
    for _ in range(2):
        entry = tools.cached("kind", ["key"], make)
        assert {path.name: path.read_bytes() for path in entry.iterdir()} == {"product": content}
    assert len(made) == 2


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["cut", "removed"])
def test_an_export_is_whole_whatever_the_cache_holds(damage, perceptron, cache, tmp_path):
    assert perceptron("export", "or", "--out", "before").status == 0
    (source,) = cache.rglob("perceptron.v")
    DAMAGE[damage](source)
    assert perceptron("export", "or", "--out", "after").status == 0
    before, after = (tmp_path / name / "perceptron.v" for name in ("before", "after"))
    assert after.read_text() == before.read_text()
