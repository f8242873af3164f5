"""Making one rule out of several."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ttt.core.board import sketch
from ttt.core.game import Array
from ttt.core.positions import Positions

Rule: TypeAlias = Callable[[Positions], Array]


def first_of(*rules: Rule) -> Rule:
    """The first rule that offers anything, its weights turned into probabilities."""
    return _Combined(_rules(rules))


def sometimes(chance: float, rule: Rule, otherwise: Rule) -> Rule:
    """Follow `rule` with this probability, and `otherwise` the rest of the time.

    If the rule whose turn it is offers nothing, the rules after this one decide.
    """
    if not isinstance(chance, int | float) or not 0 <= chance <= 1:
        raise ValueError(f"chance must be a number from 0 to 1; got {chance!r}.")
    return _Combined(_rules((rule, otherwise)), chance)


def outside_rules(rule: Rule) -> list[Rule]:
    """The parts of a rule that are not from `ttt.rules`, and so might do anything."""
    if isinstance(rule, _Combined):
        return [found for part in rule.parts for found in outside_rules(part)]
    return [] if getattr(rule, "__globals__", {}).get("__name__") == "ttt.rules" else [rule]


def whole(*rules: Rule) -> Rule:
    """`first_of` as a player's last word: no move where there is any chance of having none."""
    combined = _Combined(_rules(rules))
    combined = _Combined((*rules, *combined.last_resorts()))

    def chosen(at: Positions) -> Array:
        chances, passed = combined.offer(at)
        chances[passed > 0] = 0
        return chances

    return chosen


@dataclass(frozen=True)
class _Combined:
    """Rules tried in order or, given a `chance`, two rules between which a coin decides."""

    parts: tuple[Rule, ...]
    chance: float | None = None

    def __call__(self, at: Positions) -> Array:
        return self.offer(at)[0]

    def offer(self, at: Positions) -> tuple[Array, Array]:
        """The chance of each move, and the chance of offering none."""
        if self.chance is not None:
            one, other = (_Combined((rule,)).offer(at) for rule in self.parts)
            mixed = [self.chance * one[i] + (1 - self.chance) * other[i] for i in (0, 1)]
            return mixed[0], mixed[1]
        chances, passed = np.zeros(at.empty.shape), np.ones(len(at))
        for rule in self.parts:
            if isinstance(rule, _Combined):
                weights, passes = rule.offer(at)
                chances += weights * passed[:, None]
            else:
                weights = _ask(rule, at) if outside_rules(rule) else rule(at).astype(float)
                totals = np.einsum("pc->p", weights)
                passes = totals == 0
                with np.errstate(divide="ignore"):
                    chances += weights / ((totals + passes) / passed)[:, None]
            passed *= passes
            if not passed.any():
                break
        return chances, passed

    def last_resorts(self) -> list[Rule]:
        """The `otherwise` of each `sometimes`, for when no rule is left to pass a turn on to."""
        inner = [
            r for part in self.parts if isinstance(part, _Combined) for r in part.last_resorts()
        ]
        return inner if self.chance is None else [self.parts[1], *inner]


def _ask(rule: Rule, at: Positions) -> Array:
    """The weights from a reader's rule, checked."""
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


def _rules(given: tuple[Rule, ...]) -> tuple[Rule, ...]:
    for rule in given:
        if not callable(rule):
            raise ValueError(f"A rule is a function, such as rules.win; got {rule!r:.60}.")
    return given
