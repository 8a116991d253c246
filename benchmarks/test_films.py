"""Oil films

An equilibrium includes the eight coefficients; the journal bearing has two grooves. Time runs
include setting up and settling. Their peer is the linear algebra alone of a plain implementation,
for the recorded turns alone: LAPACK's `dpbsv` on each film's grid, 128 times a revolution.

The rotor on floating rings is a flexible turbocharger at 60,000 rpm with holes, heat, roughness and
pressure-viscosity. The preset adds a housing, blade-pass and flow noise, and is set against the
time that it simulates; "severe" is its worst wear and unbalance, with asperities in contact.
"""

from functools import partial

import numpy as np
import pytest
from scipy.linalg.lapack import dpbsv
from timing import best_time

import rotordyn as rd
from film.machines import full_ring, journal, machine, turbocharger

durations = pytest.mark.parametrize("duration", [0.1, 1], ids=["0.1 s", "1 s"])


@pytest.mark.parametrize(
    ("grid", "mesh"),
    [((72, 7), (20, 10)), ((144, 7), (40, 20)), ((288, 15), (80, 40))],
    ids=["coarse grids", "default grids", "fine grids"],
)
def test_journal_equilibrium(race, ross, grid, mesh):
    """`bearing_equilibrium` of a `JournalBearing`"""
    bearing = {"diameter": 0.1, "length": 0.05, "clearance": 1e-4, "viscosity": 0.03}
    theirs, seconds = ross(
        "ross_films", "two_groove_equilibrium", **bearing, load=1e4, rpm=3000, mesh=mesh
    )

    def ours():
        grooves = [rd.Groove(arc=np.radians(20), angle=angle) for angle in (0, np.pi)]
        return rd.bearing_equilibrium(journal(feeds=grooves, grid=grid), load=1e4, rpm=3000)

    result = race(ours, "ROSS", seconds, floor=100)
    assert result.eccentricity_ratio == pytest.approx(theirs["eccentricity"], abs=0.01)
    assert result.stiffness[1, 1] == pytest.approx(theirs["kyy"], rel=0.1)


@pytest.mark.parametrize("grid", [(72, 7), (288, 15)], ids=["72 x 7 nodes", "288 x 15 nodes"])
def test_ring_equilibrium(race, grid):
    """`bearing_equilibrium` of a `FloatingRingBearing`"""
    solve = partial(rd.bearing_equilibrium, load=6, rpm=60_000)
    result = race(lambda: solve(full_ring(grid=grid)), None, None)
    finer = solve(full_ring(grid=(144, 11)))
    assert result.ring_speed_ratio == pytest.approx(finer.ring_speed_ratio, rel=0.02)


def lapack_seconds(columns, n_films, revolutions):
    """A ring of columns of 7 nodes has a half-bandwidth of 14."""
    band = np.zeros((15, 7 * columns), order="F")
    band[0], band[1], band[14] = 4.1, -1, -1
    load, room = np.ones(7 * columns), np.empty(band.size + 8)

    def solves(offset):
        work = room[offset : offset + band.size].reshape(band.shape, order="F")
        for _ in range(16):
            work[:] = band
            dpbsv(work, load, lower=1, overwrite_ab=1)

    # LAPACK's time can depend on the alignment, so it gets its best.
    each = min(best_time(partial(solves, offset), 0.03) for offset in range(8)) / 16
    return each * n_films * 128 * revolutions


@pytest.mark.parametrize("duration", [2, 20], ids=["2 s", "20 s"])
def test_journal_run(race, duration):
    """`simulate` on two `JournalBearing`s at 3,000 rpm"""
    rotor = machine()
    run = race(
        lambda: rd.simulate(rotor, rpm=3000, duration=duration, fs=800),
        "LAPACK film solves",
        lapack_seconds(144, 2, 50 * duration),
        floor=2,
    )
    linear = np.abs(rd.unbalance_response(rotor, rpm=3000).amplitudes)
    np.testing.assert_allclose(run.orders([1]), linear, rtol=0.015)


@durations
def test_ring_run(race, duration):
    """`simulate` on two `FloatingRingBearing`s"""
    rotor = turbocharger()
    run = race(
        lambda: rd.simulate(rotor, rpm=60_000, duration=duration, fs=32_000),
        "LAPACK film solves",
        lapack_seconds(72, 4, 1000 * duration),
        floor=15,
    )
    assert 0.2 < run.states["ring_speed_ratio"].mean() < 0.45


@pytest.mark.parametrize(
    ("rpm", "severe"),
    [(35_000, False), (60_000, False), (60_000, True)],
    ids=["35,000 rpm", "60,000 rpm", "60,000 rpm, severe"],
)
def test_preset(race, rpm, severe):
    """`simulate` of `presets.turbocharger`, 1 s"""
    rotor = rd.presets.turbocharger()
    faults = [
        *(rd.Unbalance(at=part.at, magnitude=10.5 * part.magnitude) for part in rotor.unbalances),
        *(rd.BearingWear(at=part.at, roughness=2.25e-6, clearance=9e-6) for part in rotor.bearings),
    ]
    run = race(
        lambda: rd.simulate(rotor, rpm=rpm, duration=1, fs=32_000, faults=faults * severe),
        "Real time",
        1.0,
        floor=1,
    )
    assert (run.states["min_film_thickness"].min() < 3e-6) == severe
