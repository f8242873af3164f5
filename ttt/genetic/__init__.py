"""Learning without a teacher, with DEAP."""

from ttt.genetic.arena import Arena
from ttt.genetic.evolution import Evolution, Individual, evolve, seeded

__all__ = ["Arena", "Evolution", "Individual", "evolve", "seeded"]
