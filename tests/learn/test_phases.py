"""Changes of harmonics as vectors, on phasors whose truth is plain."""

import numpy as np
import pytest

from rotordyn.learn._growth import WHOLE, Spectra
from rotordyn.learn._reference import Reference

ORDERS = np.arange(1, 13) / 2
NOISE = 0.002


def machine(rng):
    """Two channels with a 1x of one and harmonics of a fifth of it, at any phases."""
    sizes = np.where(ORDERS % 1, 0, np.where(ORDERS == 1, 1, 0.2))
    return sizes * np.exp(1j * rng.uniform(0, 7, (2, len(ORDERS))))


def measured(rng, phasors, rpm):
    """Records that each start at their own shaft angle."""
    n = len(rpm)
    amplitudes = phasors * np.exp(1j * ORDERS * rng.uniform(0, 7, (n, 1, 1)))
    amplitudes += NOISE * (rng.normal(size=(*amplitudes.shape, 2)) @ [1, 1j])
    return Spectra(amplitudes, np.ones((n, 2, 1)), np.array(rpm, float), np.ones(n))


def changes(healthy, unseen):
    """The size of each whole order's change over the 1x, and the same in healthy spreads."""
    reference = Reference(healthy, np.zeros(len(healthy.rpm)), 0, ["displacement"] * 2)
    growth = reference.growth(unseen)
    return np.abs(growth.changes * growth.spreads), np.abs(growth.changes)


@pytest.mark.parametrize("seed", range(5))
def test_a_vector_added_to_a_harmonic_is_recovered_even_if_the_amplitude_stays(seed):
    rng = np.random.default_rng(seed)
    healthy = machine(rng)
    faulty = healthy * np.where(ORDERS == 2, -1, 1)
    sizes, _ = changes(measured(rng, healthy, [1500] * 4), measured(rng, faulty, [1500] * 10))
    expected = np.broadcast_to(np.abs(faulty - healthy)[WHOLE], sizes.shape)
    np.testing.assert_allclose(sizes, expected, atol=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_phases_are_followed_between_the_healthy_speeds(seed):
    rng = np.random.default_rng(seed)
    phasors = machine(rng)

    def at(rpm):
        lag = np.log(rpm)[:, None, None] * np.array([[2], [1]]) * (ORDERS == 1)
        return measured(rng, phasors * np.exp(-1j * lag), rpm)

    sizes, _ = changes(at([1000, 1300, 1700] * 2), at([1000, 1150, 1500, 1700]))
    assert sizes.max() < 0.08


def test_phases_that_never_repeat_are_not_taken_for_a_change():
    rng = np.random.default_rng(0)
    records = measured(rng, np.array([machine(rng) for _ in range(40)]), [1500] * 40)
    _, in_spreads = changes(records.take(slice(8)), records.take(slice(8, None)))
    assert np.quantile(in_spreads, 0.95) < 3
