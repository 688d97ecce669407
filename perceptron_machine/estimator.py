"""`HardwarePerceptron`: the circuit as a scikit-learn classifier."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .learning.planning.checks import MORE_BITS, check_weights_fit, warn_of_formats
from .learning.planning.jobs import plan_job
from .learning.planning.resuming import with_weights
from .learning.planning.settings import CHOOSABLE
from .learning.planning.streams import first_batch_job, next_batch_job
from .signatures import public

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError(
        "HardwarePerceptron needs scikit-learn. Install it with: "
        "pip install '.[sklearn]', in the project's folder."
    ) from error

from perceptron_model.design import Core
from perceptron_model.errors import InputError
from perceptron_model.files import PathLike
from perceptron_model.fixed import Overflow, Rounding
from perceptron_model.formats import Array, Format
from perceptron_model.rule import Tie
from perceptron_model.samples import Samples
from perceptron_model.training.job import Job, Keep
from perceptron_model.training.run import Run
from perceptron_model.training.saved_model import SavedModel
from perceptron_model.training.schedule import Order, Schedule

from .api.training import run
from .data import limits
from .learning.predicting.new_rows import score_new_rows
from .learning.saved.models import save_model
from .options import Settings, given


class HardwarePerceptron(ClassifierMixin, BaseEstimator):
    """A perceptron that learns in a circuit's arithmetic, or in the circuit itself.

    The parameters are the options of `perceptron run`, and docs/scikit-learn.md lists them. The
    default engine is the bit-exact model, which gives the circuit's numbers without a simulator.

    After fitting there are `classes_`, `coef_`, `intercept_`, `n_iter_` (passes), `run_` and
    `trace_`. The last two are those of the latest call to `fit` or `partial_fit`. Weights that
    are assigned to `coef_` or `intercept_` take the place of the learned ones.
    """

    run_: Run
    classes_: Array
    coef_: Array
    intercept_: Array

    @public
    def __init__(
        self,
        *,
        engine: str = "fixed",
        tie: Tie = "mistake",
        margin: float = 0.0,
        no_bias: bool = False,
        rate: float = 1.0,
        init: str | Sequence[Any] = "zeros",
        order: Order = "given",
        seed: int = 0,
        max_passes: int = 100,
        keep: Keep = "last",
        input_format: str | Format | None = None,
        weight_format: str | Format | None = None,
        rounding: Rounding = "nearest",
        overflow: Overflow = "saturate",
        core: Core | None = None,
        lanes: int | None = None,
        trace: bool = True,
        port: str | None = None,
        baud: int | None = None,
    ) -> None:
        self.engine = engine
        self.tie = tie
        self.margin = margin
        self.no_bias = no_bias
        self.rate = rate
        self.init = init
        self.order = order
        self.seed = seed
        self.max_passes = max_passes
        self.keep = keep
        self.input_format = input_format
        self.weight_format = weight_format
        self.rounding = rounding
        self.overflow = overflow
        self.core = core
        self.lanes = lanes
        self.trace = trace
        self.port = port
        self.baud = baud

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the start, until a pass makes no mistake or `max_passes` is reached."""
        x, y = self._checked(X, y, reset=True)
        classes = np.unique(y)
        job = plan_job(self._samples(x, y, classes), self._settings(), engine=self.engine)
        return self._train(job, classes)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Make one pass over these samples, from the present weights.

        The first call must list all `classes`. A number format that you did not set widens when a
        later batch needs more bits.
        """
        first = not hasattr(self, "run_")
        if self.keep != "last":
            raise InputError(f"keep={self.keep!r} needs the whole run. Use fit, or keep='last'.")
        if first and classes is None:
            raise InputError("classes must be passed on the first call to partial_fit.")
        known = np.unique(classes) if first else self.classes_
        if classes is not None and not np.array_equal(np.unique(classes), known):
            raise InputError(f"classes={classes!r} is not the same as on the first call: {known}.")
        x, y = self._checked(X, y, reset=first)
        samples, settings = self._samples(x, y, known), self._settings()
        if not first:
            settings.pop("init", None)
            model = replace(self._model(), chosen=CHOOSABLE - settings.keys())
            job = next_batch_job(model, samples, settings, self.engine)
        else:
            if hasattr(self, "coef_") or hasattr(self, "intercept_"):
                settings["init"] = self._weights(samples.responses)
            job = first_batch_job(samples, settings, self.engine)
        seed = self.seed if first else self.run_.job.schedule.seed + 1  # each call shuffles anew
        job = replace(job, schedule=Schedule(self.order, int(seed), max_passes=1))
        if self.engine != "float":
            warn_of_formats(job)
        return self._train(job, known)

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """Return each row's score w·x + b. With over two classes, a row has a score per class."""
        scores, form = self._scores(X)
        real = form.real(scores) if form else scores
        return real if real.shape[1] > 1 else real.ravel()

    def predict(self, X: Any) -> Array:
        """Predict the class of each row of X."""
        scores, _ = self._scores(X)
        return np.asarray(self.classes_[self.run_.job.design.predictions(scores)])

    def save(self, path: PathLike) -> None:
        """Write the model for `perceptron predict`, `export` or `build`."""
        save_model(self._model(), path)

    def export(self, out: PathLike, **options: Any) -> list[Path]:
        """Export the circuit with the learned weights built in.

        The keywords go to `perceptron_machine.export`, which lists and checks them.
        """
        from .api.export import export

        return export(None, out, model=self._model(), **options)

    def _assigned_job(self) -> Job | None:
        """Return the training plan, starting from the weights in `coef_` and `intercept_`.

        Return None if the user has not changed those since fitting.
        """
        check_is_fitted(self, "run_")
        weights = self._weights(self.run_.job.design.responses)
        if np.array_equal(weights, self.run_.to_numpy()):
            return None  # the run's own weights may have more bits than a float
        job = with_weights(self.run_.job, weights)
        if self.run_.weight_format:
            check_weights_fit(job.start, job.design.weight_format)
        return job

    def _model(self) -> SavedModel:
        """Return the fitted model, with any changes the user made to `coef_` or `intercept_`."""
        job = self._assigned_job()
        model = SavedModel.of(self.run_)
        if job is None:
            return model
        raw = job.raw_start() if model.weight_format else np.array(job.start, dtype=np.float64)
        return replace(model, design=job.design, raw_weights=raw, past=None)

    def _weights(self, responses: int) -> Array:
        """Join `intercept_` and `coef_` into `responses` rows of weights, each with the bias first.

        An attribute that is not set counts as zeros.
        """
        columns = []
        for name, width in ("intercept_", 1), ("coef_", self.n_features_in_):
            values = np.array(getattr(self, name, np.zeros((responses, width))), dtype=np.float64)
            shapes = (responses, width), (responses * width,), ()
            if values.size != responses * width or values.shape not in shapes:
                shape = (responses, width) if name == "coef_" else (responses,)
                raise InputError(f"{name} must have the shape {shape}, not {values.shape}.")
            if not np.isfinite(values).all():
                raise InputError(f"{name} must hold finite numbers.")
            columns.append(values.reshape(responses, width))
        return np.hstack(columns)

    def _settings(self) -> Any:
        return given(self.get_params(), Settings)

    def _checked(self, X: Any, y: Any, *, reset: bool) -> tuple[Array, Array]:
        """Check X and y as scikit-learn's estimators do, and return them as dense arrays."""
        x, y = validate_data(self, X, y, reset=reset, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        return _dense(x), y

    def _samples(self, x: Array, y: Array, classes: Array) -> Samples:
        if len(classes) < 2:
            raise InputError("The labels hold only one class. A perceptron needs two or more.")
        if not np.isin(y, classes).all():
            raise InputError(f"y has labels that are not in classes: {np.setdiff1d(y, classes)}.")
        names = tuple(getattr(self, "feature_names_in_", ()))
        return Samples(x, np.searchsorted(classes, y), tuple(map(str, classes)), names)

    def _train(self, job: Job, classes: Array) -> Self:
        """Train as `job` says, and set `coef_` and the other attributes of a fitted estimator."""
        result = run(job, engine=self.engine, trace=self.trace, port=self.port, baud=self.baud)
        weights = result.to_numpy()
        self.run_, self.classes_ = result, classes
        self.trace_, self.n_iter_ = result.trace, result.passes
        self.intercept_, self.coef_ = weights[:, 0], weights[:, 1:]
        return self

    def _scores(self, X: Any) -> tuple[Array, Format | None]:
        """Score X on the same circuit or software model that did the training.

        Return fixed-point integers and their format or, from floating point, floats and None.
        """
        job = self._assigned_job() or replace(self.run_.job, start=self.run_.exact_weights)
        x = _dense(validate_data(self, X, reset=False, accept_sparse="csr", dtype=np.float64))
        samples = Samples(x, np.zeros(len(x)), job.samples.classes, job.samples.names)
        job = replace(job, samples=samples)
        return score_new_rows(job, self.run_.engine, MORE_BITS, port=self.port, baud=self.baud)


def _dense(x: Any) -> Array:
    limits.check_size("X", *x.shape)
    return np.asarray(x.toarray() if hasattr(x, "toarray") else x)
