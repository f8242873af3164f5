"""Playing what a classifier predicts."""

from typing import Any

import numpy as np

from ttt.core.board import Board, BoardLike
from ttt.core.game import Array
from ttt.core.positions import Positions


def inputs(positions: Positions | BoardLike) -> Array:
    """(positions, 2 × cells) of ones and zeros: my marks by cell, then theirs.

    One board gives one row, as scikit-learn wants it.
    """
    if not isinstance(positions, Positions):
        boards = positions if isinstance(positions, list) else [positions]
        positions = Positions.of(
            boards if all(isinstance(b, Board) for b in boards) else [positions]
        )
    return np.hstack([positions.mine, positions.theirs]).astype(float)


def likeliest(model: Any, at: Positions) -> Array:
    """As probabilities: the cell that it predicts, or if that is illegal, the next best."""
    cells, x = _labels(model, at.game.n_cells), inputs(at)
    # A cell that it never saw as an answer comes after all the others.
    scores = np.full(at.empty.shape, -np.finfo(float).max)
    scores[:, cells] = _ranks(model, x, len(cells))
    predicted = np.asarray(model.predict(x))
    if predicted.ndim == 1:  # An SVC's probabilities can disagree with what it predicts.
        scores[np.arange(len(x)), predicted.astype(int)] = np.inf
    return np.eye(at.game.n_cells)[at.highest(scores)]


def _labels(model: Any, n_cells: int) -> Array:
    labels = list(getattr(model, "classes_", []))
    if not labels or not all(np.ndim(one) == 0 and one in range(n_cells) for one in labels):
        raise ValueError(
            "The classifier must be fitted to neural.inputs, with one column of cells from 0 to "
            f"{n_cells - 1} as its labels."
        )
    return np.array(labels, int)


def _ranks(model: Any, x: Array, n_labels: int) -> Array:
    """(positions, labels): the higher, the more it likes that label."""
    if hasattr(model, "predict_proba"):
        return model.predict_proba(x)
    if not hasattr(model, "decision_function"):
        return np.zeros((len(x), n_labels))
    settings = model.get_params() if hasattr(model, "get_params") else {}
    if any(name.endswith("function_shape") and v == "ovo" for name, v in settings.items()):
        raise ValueError(
            'With decision_function_shape="ovo" it scores pairs of cells, and cannot rank them. '
            'Use "ovr", which predicts the same.'
        )
    ranks = model.decision_function(x)
    return np.c_[-ranks, ranks] if ranks.ndim == 1 else ranks
