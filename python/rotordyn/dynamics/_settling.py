"""Turning a rotor at its first speed until its motion is steady."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rotordyn._checks import Array
from rotordyn.dynamics._stepping import Driver

#: Motion whose period divides this many revolutions is seen to repeat.
_PERIODS = (24, 12, 6, 2, 1)
_REPEATS_WITHIN = 1e-5


class Settling(NamedTuple):
    """How a kind of rotor settles, in blocks of ``period`` revolutions."""

    period: int
    #: Blocks over which the loads fade in. Sudden ones would overshoot, and could throw a lightly
    #: rubbing rotor into whip.
    fade: int
    #: Blocks before statistics are trusted, and blocks in all.
    least: int
    most: int
    #: Of the slowest free motion, in 1/s; negative where it dies away.
    growth: float
    #: How far the RMS change from block to block may drift in a motion that counts as steady.
    scatter: float
    #: Whether nothing is sure to bound the motion, so that an orbit's stability must be tried.
    may_diverge: bool = False
    #: Is told the revolutions before each block, and infinity at the end.
    hook: Callable[[float], None] = lambda _: None


def of_laws(rpm: float, roots: Array) -> Settling:
    """For a linear structure with these roots, and any rubs, cracks and loose bearings."""
    turn, swinging = 60 / rpm, np.abs(roots[roots.imag > 0])
    slowest_swing = 2 * np.pi / swinging.min() if swinging.size else turn
    period = next((n for n in _PERIODS if n * turn <= 200 * slowest_swing), 1)
    growth = min(roots.real.max(), -1e-12)
    return Settling(
        period, fade=2, least=18, most=400, growth=growth, scatter=0.2, may_diverge=True
    )


def settle(driver: Driver, rpm: float, steps_per_turn: int, plan: Settling) -> None:
    """Turns until the motion repeats, or has had its time and its statistics stop changing."""
    stepper, steps, seconds = driver.stepper, plan.period * steps_per_turn, plan.period * 60 / rpm
    patience = 8 / max(abs(plan.growth) * seconds, 1e-12)
    at_rest = state = stepper.state
    stepper.fade_in(plan.fade * steps)
    sizes: list[float] = []
    changes: list[float] = []
    for block in range(1, plan.most + 1):
        plan.hook(block * plan.period)
        previous, state = state, driver.turn(rpm, steps, block * seconds)
        if block == plan.fade and plan.may_diverge:
            # A nudge keeps the motion from resting on an orbit that is unstable.
            nudge = np.cos(np.arange(len(state)) ** 2.0) * (state - at_rest)
            stepper.state = state = state + 10 * _REPEATS_WITHIN * nudge
        if block <= plan.fade:
            continue
        sizes.append(float(np.linalg.norm(state - at_rest)))
        changes.append(float(np.linalg.norm(state - previous)))
        if changes[-1] <= _REPEATS_WITHIN * sizes[-1] + 1e-9 * np.linalg.norm(state):
            break
        had_time = block >= patience or (plan.growth < 0 and changes[-1] < 1e-3 * sizes[-1])
        due = had_time and len(sizes) >= plan.least and block * plan.period % 8 == 0
        if due and _trend(sizes) < 0.05 and _trend(changes) < plan.scatter:
            break
    else:
        still_grows = _trend(sizes) > 0.2 and sizes[-1] > max(sizes[: plan.most * 2 // 3])
        if plan.may_diverge and still_grows:
            driver.fail(f"while settling, and was still growing at t = {block * seconds:.3g} s")
    plan.hook(np.inf)


def _trend(values: Sequence[float]) -> float:
    """How far the RMS of the last third is from that of the third before, relatively."""
    third = len(values) // 3
    before, last = np.linalg.norm(np.reshape(values[-2 * third :], (2, third)), axis=1)
    return float(abs(last - before) / max(last, before))
