"""Rules and models with some of the reader's code in them: when their answers are believed."""

import numpy as np

from ttt.asking.evidence import Evidence, gather_evidence, submit
from ttt.asking.random_state import watch_draws
from ttt.asking.repeats import sample
from ttt.core.game import Array
from ttt.core.positions import Positions, Rule


def checked(rule: Rule, names: list[str], times: int) -> Rule:
    """The same rule, believed if it gives so many like answers and is not seen to draw."""
    claim = f"the same position always gets the same answer from {' and '.join(names)}"

    def chances(at: Positions) -> Array:
        found = sample(lambda _: rule(at).tobytes(), watch_draws(rule), lambda _: times, times)
        varied = len(found.calls) > 1
        if varied or found.is_random:
            submit(Evidence({found.size}, varied, drew=found.is_random))
        else:
            submit(Evidence(assumed={claim}))
        parts = [np.frombuffer(one) * (len(n) / found.size) for one, n in found.calls.items()]
        return np.reshape(sum(parts), at.empty.shape)

    return chances


def vouched(rule: Rule, name: str) -> Rule:
    """A rule that is said to use no chance. It is believed until it shows some."""

    def chances(at: Positions) -> Array:
        with gather_evidence() as found:
            answer = rule(at)
            if found.asked and not (found.varied or found.drew or found.remembers):
                found.asked.clear()
                found.assumed.add(f"{name} uses no chance")
        return answer

    return chances
