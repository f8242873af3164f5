"""The random generators of a bot in its child process: seeded by us, and watched for draws."""

import random
import sys
import traceback
from collections.abc import Callable
from functools import wraps
from typing import Any

from ...asking.random_state import generators_held_by, state_of

_MOST_MADE = 16
"""Generators that stay watched, of those that a bot has made. Some make one for every move."""


class Generators:
    """Watches the global generators, those that the bot's modules hold, and those that it makes."""

    def __init__(self, is_own: Callable[[str], bool]) -> None:
        self._is_own = is_own
        self._seeds = random.Random()
        self._system = random.Random()  # Stands in for the system's own, which has no state.
        self._global: list[Any] = [vars(random)["_inst"]]
        self._held: list[Any] = []
        self._made: list[Any] = []
        self._as_seeded: dict[Any, int] = {}
        self._drawn: set[int] = set()
        self._watch_python()

    def __call__(self) -> list[Any]:
        """All that are watched now."""
        return [*self._global, *self._held, *self._made]

    def begin_loading(self, seed: int) -> None:
        """Forget the last copy's generators, and seed the global ones."""
        self._held, self._made = [], []
        self._as_seeded, self._drawn = {}, set()
        self.reseed(seed)
        self._as_seeded = {one: state_of(one) for one in self._global}

    def end_loading(self, modules: list[Any]) -> set[int]:
        """The states that its draws led to: alike in every copy, if the file seeded them."""
        for generator in self():
            self._note_draws(generator)
        self._as_seeded = {}
        held = generators_held_by(*modules)
        # NumPy's classes cannot be watched, so one made without a seed counts as drawn from.
        states = {state_of(one) for one in held if not isinstance(one, random.Random)}
        self._drawn |= states - set(map(state_of, self() if states else ()))
        self._held = [one for one in held if not isinstance(one, random.SystemRandom)]
        return self._drawn

    def reseed(self, seed: int) -> None:
        """Give every generator a state that follows from this seed."""
        self._seeds.seed(seed)
        for generator in self():
            if hasattr(generator, "seed"):
                generator.seed(self._new_seed())
            else:
                bits = generator.bit_generator
                bits.state = type(bits)(self._new_seed()).state

    def watch_numpy(self, module: Any) -> None:
        """Take in `numpy.random`, as soon as it is imported."""
        seed_global, make = module.seed, module.default_rng
        seed_global(self._new_seed())
        self._global.append(module)
        self._as_seeded[module] = state_of(module)

        @wraps(seed_global)
        def seed(seed: Any = None) -> None:
            self._note_draws(module)
            seed_global(self._new_seed() if seed is None else seed)
            self._note_seeded(module)

        @wraps(make)
        def default_rng(seed: Any = None) -> Any:
            if not self._is_called_by_bot():
                return make(seed)
            generator = make(self._new_seed() if seed is None else seed)
            self._note_seeded(generator)
            return generator

        module.seed, module.default_rng = seed, default_rng

    def _watch_python(self) -> None:
        seed_one, system_bytes = random.Random.seed, vars(random)["_urandom"]

        def seed(generator: Any, a: Any = None, version: int = 2) -> None:
            if not self._is_called_by_bot():
                return seed_one(generator, a, version)
            self._note_draws(generator)
            seed_one(generator, self._new_seed() if a is None else a, version)
            self._note_seeded(generator)

        def urandom(size: int) -> bytes:
            if not self._is_called_by_bot():
                return system_bytes(size)
            if self._system not in self._made:
                seed_one(self._system, self._new_seed())
                self._note_seeded(self._system)
            return self._system.randbytes(size)

        random.Random.seed = seed  # type: ignore[method-assign, assignment]
        vars(random).update(seed=self._global[0].seed, _urandom=urandom)

    def _is_called_by_bot(self) -> bool:
        """Libraries make generators for ends of their own, such as naming a temporary file."""
        for frame, _ in traceback.walk_stack(sys._getframe(2)):  # noqa: SLF001
            if frame.f_globals.get("__name__") not in ("random", "secrets"):
                return self._is_own(frame.f_code.co_filename)
        return False

    def _new_seed(self) -> int:
        return self._seeds.getrandbits(32)

    def _note_draws(self, generator: Any) -> None:
        if generator in self._as_seeded and state_of(generator) != self._as_seeded[generator]:
            self._drawn.add(state_of(generator))

    def _note_seeded(self, generator: Any) -> None:
        if generator not in self():
            self._made.append(generator)
        if len(self._made) > _MOST_MADE:
            self._note_draws(oldest := self._made.pop(0))
            self._as_seeded.pop(oldest, None)
        self._as_seeded[generator] = state_of(generator)
