"""Games of self-play until proved unbeatable: notebook 11's learners against OpenSpiel's Q-learner.

With --tune it searches the Q-learner's settings, on other seeds than those of the race.
"""

import random
import sys
from itertools import product
from statistics import median
from typing import Any

import joblib
import numpy as np
from open_spiel.python import rl_tools
from open_spiel.python.algorithms.tabular_qlearner import QLearner
from open_spiel.python.rl_environment import StepType, TimeStep
from scipy import stats

import ttt

DEFAULTS = {"step": 0.1, "explore": 0.2, "discount": 1.0}
BEST = {"step": 1.0, "explore": 0.05, "discount": 0.5}
LIMIT = 150_000
SEEDS = range(100)
FEW_SEEDS = range(5)  # For the settings that need tens of thousands of games.
NOTEBOOK = ttt.methods("self_play")


class Numbers:
    """Two Q-learners' values, as the notebook's judge looks them up."""

    def __init__(self, agents: list[Any]) -> None:
        self.tables = dict(zip("XO", (agent._q_values for agent in agents), strict=True))

    def __len__(self) -> int:
        return sum(map(len, self.tables.values()))

    def get(self, move: tuple[ttt.Board, int], _start: float) -> float:
        board, cell = move
        return self.tables[board.to_move][str(board)][cell]


def turned(board: ttt.Board, cell: int) -> tuple[ttt.Board, int]:
    """The key of a learner that sees only canonical boards."""
    return board.canonical(), NOTEBOOK.came_from(board).index(cell)


def as_it_is(board: ttt.Board, cell: int) -> tuple[ttt.Board, int]:
    """The key of a learner that knows no symmetry."""
    return board, cell


def q_learner(seed: int, symmetry: bool, step: float, explore: float, discount: float) -> Any:
    """OpenSpiel's agents, one in each seat. With `symmetry` they see only canonical boards."""
    np.random.seed(seed)  # noqa: NPY002
    schedule = rl_tools.ConstantSchedule(explore)
    agents = [QLearner(seat, 9, step, schedule, discount) for seat in (0, 1)]
    memory = NOTEBOOK.Memory(ttt.Game(), turned if symmetry else as_it_is, start=0)
    memory.numbers = Numbers(agents)
    while True:
        board, moves = ttt.Board.empty(), 0
        while True:
            seen = {"info_state": [board] * 2, "legal_actions": [list(board.empty_cells)] * 2}
            reward = {"X": 1, None: 0, "O": -1}[board.winner]
            now = TimeStep(
                seen, [reward, -reward], None, StepType.LAST if board.is_over else StepType.MID
            )
            if board.is_over:
                break
            board, moves = board.play(agents[moves % 2].step(now).action), moves + 1
            board = board.canonical() if symmetry else board
        for agent in agents:
            agent.step(now)
        yield memory, moves


def games(seed: int, ours: str = "", limit: int = LIMIT, **settings: Any) -> float:
    """Until the first proof; infinite if there is none within the limit."""
    learner = NOTEBOOK.learners[ours](random.Random(seed)) if ours else q_learner(seed, **settings)
    trained = NOTEBOOK.until_optimal(learner, limit)
    return trained.spent["games"] if trained.finished else np.inf


def row(name: str, seeds: range, **settings: Any) -> None:
    """Print how a learner does on these seeds."""
    found = joblib.Parallel(-1)(joblib.delayed(games)(seed, **settings) for seed in seeds)

    def shown(count: float) -> str:
        return f"{count:,.0f}" if np.isfinite(count) else f"over {settings.get('limit', LIMIT):,}"

    low, high = stats.quantile_test(found).confidence_interval()
    interval = "too few seeds" if np.isnan(low) else f"{shown(low)} to {shown(high)}"
    proved = f"{np.isfinite(found).sum()} of {len(seeds)}"
    print(f"| {name} | {proved} | {shown(median(found))} | {interval} |", flush=True)


def main() -> None:
    """Print the table, a row at a time."""
    print("| Learner | Seeds proved | Median games | Its 95% interval |\n|---|---|---|---|")
    if "--tune" in sys.argv:
        for symmetry, *values in product(
            (False, True), (0.3, 1.0), (0, 0.05, 0.2, 0.5), (1.0, 0.5)
        ):
            settings = dict(zip(DEFAULTS, values, strict=True), symmetry=symmetry)
            row(str(settings), range(100, 104), limit=30_000, **settings)
        return
    for name in ("explorer", "td", "q"):
        row(f"`{name}`", SEEDS, ours=name)
    row("OpenSpiel, defaults", FEW_SEEDS, symmetry=False, **DEFAULTS)
    row("OpenSpiel, best settings", FEW_SEEDS, symmetry=False, **BEST)
    row("The same, given our symmetry", SEEDS, symmetry=True, **BEST)


if __name__ == "__main__":
    import learning  # By name, so that the workers can import it too.

    learning.main()
