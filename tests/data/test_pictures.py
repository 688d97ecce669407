"""Pictures in every form reach the retina as the same photocells."""

import gzip
import struct

import numpy as np
import pytest
from PIL import Image

from perceptron_machine import InputError, load, mark1, plan, predict

LETTERS = load("letters").take(slice(0, 24))
BY_CLASS = LETTERS.take(np.argsort(LETTERS.targets, kind="stable"))
INK = BY_CLASS.x.reshape(-1, 20, 20).astype(np.uint8) * 255
PADDED = np.pad(INK, ((0, 0), (4, 4), (4, 4)))


def folder(root, pictures=INK, suffix="png"):
    for number, (picture, target) in enumerate(zip(pictures, BY_CLASS.targets, strict=True)):
        (root / BY_CLASS.classes[target]).mkdir(parents=True, exist_ok=True)
        Image.fromarray(picture).save(root / BY_CLASS.classes[target] / f"{number}.{suffix}")
    return root


def idx(root, pack=bytes, names=("train-images-idx3-ubyte", "train-labels-idx1-ubyte")):
    images = struct.pack(">4I", 0x803, *PADDED.shape) + PADDED.tobytes()
    labels = struct.pack(">2I", 0x801, 24) + BY_CLASS.targets.astype(np.uint8).tobytes()
    for name, content in zip(names, (images, labels), strict=True):
        (root / name).write_bytes(pack(content))
    return root / names[0]


def table(root, label_first=False, header=False):
    columns = [PADDED.reshape(24, -1), BY_CLASS.targets[:, None]]
    names = [[f"pixel{j}" for j in range(784)], ["label"]]
    step = -1 if label_first else 1
    top = ",".join(name for part in names[::step] for name in part) * header
    np.savetxt(root / "t.csv", np.hstack(columns[::step]), "%d", ",", header=top, comments="")
    return root / "t.csv"


FORMS = {
    "white on black": lambda root: (folder(root), {}),
    "black on white": lambda root: (folder(root, 255 - INK, "BMP"), {}),
    "large": lambda root: (folder(root, INK.repeat(7, 1).repeat(7, 2)), {}),
    "red on white": lambda root: (folder(root, 255 - np.stack([0 * INK, INK, INK], -1)), {}),
    "black on clear": lambda root: (folder(root, np.stack([0 * INK] * 3 + [INK], -1)), {}),
    "idx": lambda root: (idx(root), {}),
    "idx.gz": lambda root: (
        idx(root, gzip.compress, ("a-images.idx3-ubyte.gz", "a-labels-idx1-ubyte.gz")),
        {},
    ),
    "table": lambda root: (table(root), {}),
    "label first": lambda root: (table(root, label_first=True), {"label": 1}),
    "named label first": lambda root: (table(root, True, True), {"label": "label"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_trains_and_is_predicted_alike(form, tmp_path):
    path, options = FORMS[form](tmp_path)
    result = mark1(path, engine="fixed", units=64, max_passes=50, **options)
    assert np.array_equal(result.job.samples.x, BY_CLASS.x)
    assert result.job.samples.targets.tolist() == BY_CLASS.targets.tolist()
    found = predict(result, path)
    assert found.indices.tolist() == BY_CLASS.targets.tolist()
    assert found.confusion.accuracy == 1


def test_predictions_name_each_file(perceptron, tmp_path):
    folder(tmp_path / "train")
    assert perceptron("mark1", "train", "--engine", "fixed", "--save", "m.json").status == 0
    (tmp_path / "train/Z/23.png").rename(tmp_path / "=z,1.png")
    header, row = perceptron("predict", "m.json", "=z,1.png").out.splitlines()
    assert header == "row,prediction,score,file"
    assert row.startswith("1,Z,") and row.endswith(',"\'=z,1.png"')
    loose = perceptron("predict", "m.json", "train/E", "--json").json
    assert loose["predictions"] == ["E"] * 3 and loose["files"][0].endswith("6.png")


def test_a_retina_of_another_size(tmp_path):
    samples = plan(folder(tmp_path), retina="40x40", units=8).samples
    assert np.array_equal(samples.x.reshape(24, 40, 40)[:, ::2, ::2] * 255, INK)


def test_a_test_set_may_lack_classes(tmp_path):
    test = tmp_path / "test/X"
    test.mkdir(parents=True)
    Image.fromarray(INK[18]).save(test / "x.png")
    result = mark1(folder(tmp_path / "train"), test=test.parent, engine="fixed")
    assert result.test.counts[6, 6] == result.test.total == 1


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda root: (root / "A/0.png").write_text("text"), r"Cannot read .*0\.png"),
        (lambda root: (root / "A/notes.txt").touch(), "notes.txt is not an image"),
        (lambda root: (root / "B").mkdir(), "B has no images"),
        (lambda root: (root / "A/0.png").rename(root / "0.png"), "0.png has no class"),
    ],
)
def test_a_bad_folder_is_refused(damage, words, tmp_path):
    damage(folder(tmp_path))
    with pytest.raises(InputError, match=words):
        mark1(tmp_path)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda images, labels: labels.unlink(), "has no labels"),
        (lambda images, labels: images.write_bytes(images.read_bytes()[:-1]), "cut short"),
        (lambda images, labels: images.write_bytes(labels.read_bytes()), "name the images file"),
        (
            lambda images, labels: labels.write_bytes(struct.pack(">2IB", 0x801, 1, 0)),
            "24 samples, but .* has 1 label",
        ),
        (
            lambda images, labels: images.write_bytes(struct.pack(">4I", 0x803, 2**31, 28, 28)),
            "limit",
        ),
    ],
)
def test_a_bad_idx_file_is_refused(damage, words, tmp_path):
    images = idx(tmp_path)
    damage(images, tmp_path / "train-labels-idx1-ubyte")
    with pytest.raises(InputError, match=words):
        mark1(images)
