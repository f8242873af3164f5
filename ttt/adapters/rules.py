"""A reader's own rule, which might return anything, or roll dice inside."""

import numpy as np

from ttt.adapters.asking import sample
from ttt.adapters.evidence import TRUST, evidence_for, question, report
from ttt.adapters.functions import global_dice
from ttt.core.board import sketch
from ttt.core.game import Array
from ttt.core.positions import Positions, Rule


def is_ours(rule: Rule) -> bool:
    """Whether it is one of `ttt.rules`."""
    return getattr(rule, "__globals__", {}).get("__name__") == "ttt.rules"


def weights_from(rule: Rule, at: Positions) -> Array:
    """A rule's weights, checked if it is a reader's."""
    if is_ours(rule):
        return rule(at).astype(float)
    name, reply = getattr(rule, "__name__", "given"), rule(at)
    weights = np.asarray(reply)
    if weights.dtype.kind not in "biuf" or weights.shape not in (
        at.empty.shape, at.empty.shape[1:], (1, at.game.n_cells),
    ):  # fmt: skip
        got = f"an array of shape {weights.shape}" if weights.ndim else f"{reply!r:.40}"
        raise ValueError(
            f"The rule {name} returned {got}. A rule returns a weight for every cell of every "
            "position, shaped like at.empty. To choose a cell on one board, use "
            "Player.from_function."
        )
    weights = np.where(at.empty, weights, 0.0)
    if (bad := ~((weights >= 0) & (weights < 1e300)).all(axis=1)).any():
        board = sketch(next(iter(at[bad])))
        raise ValueError(f"The rule {name} has a negative or non-finite weight here:\n\n{board}")
    return weights


def checked(policy: Rule, names: list[str], times: int) -> Rule:
    """A policy with some of the reader's code in it. It is believed after so many like answers."""
    claim = f"the same position always gets the same answer from {' and '.join(names)}"

    def chances(at: Positions) -> Array:
        tally, believed = sample(lambda: policy(at).tobytes(), lambda _: times, global_dice())
        report(evidence_for(tally, believed, claim))
        calls = sum(tally.values())
        mean = sum(np.frombuffer(answer) * (count / calls) for answer, count in tally.items())
        return np.reshape(mean, at.empty.shape)

    return chances


def vouched(policy: Rule, name: str) -> Rule:
    """A policy that is said to use no chance. It is believed unless its answers vary."""

    def chances(at: Positions) -> Array:
        with question() as found:
            answer = policy(at)
            if found.asked and not found.varied:
                found.asked.clear()
                found.notes.add(f"{TRUST}: {name} uses no chance.")
        return answer

    return chances
