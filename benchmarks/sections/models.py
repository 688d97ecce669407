"""The software models' speed, against scikit-learn's."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import perceptron_machine as pm

from .measuring import FORMATS, Row, fastest, points


def measure(data: Path) -> Iterator[Row]:
    from sklearn.linear_model import Perceptron

    for inputs, count, passes in ((16, 10_000, 1000), (64, 10_000, 400), (784, 5_000, 80)):
        samples = points(count, inputs)

        def ours(engine: str, samples: pm.Samples = samples, passes: int = passes) -> pm.Run:
            return pm.run(samples, engine=engine, trace=False, max_passes=passes, **FORMATS)

        theirs = Perceptron(shuffle=False, tol=None, max_iter=passes)
        seconds = fastest(
            lambda theirs=theirs, s=samples: theirs.fit(s.x, s.targets),
            lambda ours=ours: ours("fixed"),
            lambda ours=ours: ours("float"),
            rounds=7,
        )
        assert ours("float").weights.tolist() == [*theirs.intercept_, *theirs.coef_[0]]
        assert ours("fixed").passes == passes
        rate = count * passes / seconds[0] / 1e6
        yield f"scikit-learn, {inputs} inputs: million samples a second", rate, "", None
        yield "  fixed, times as fast", seconds[0] / seconds[1], ">=", 3
        yield "  float, times as fast", seconds[0] / seconds[2], ">=", 0.5
