"""Bad input, overload and standstill give a clear error or a physical answer."""

import pickle

import numpy as np
import pytest
from scipy.integrate import simpson

import rotordyn as rd

from .machines import CLEARANCE, RPM, full_ring, journal, ring


@pytest.mark.parametrize(
    ("make", "options", "message"),
    [
        (journal, {"radial_clearance": 0}, "radial_clearance"),
        (journal, {"radial_clearance": -1e-4}, "radial_clearance"),
        (journal, {"radial_clearance": 0.1}, "no thin film"),
        (journal, {"length": 50}, "length must lie"),
        (journal, {"roughness": 0.5}, "leaves no film"),
        (journal, {"cavitation": "none"}, "cavitation"),
        (journal, {"grid": (72, 8)}, "odd number"),
        (journal, {"grid": (10**6, 7)}, "grid"),
        (journal, {"supply_temperature": 40}, "supply_temperature"),
        (journal, {"supply_pressure": 1e5}, "no way in"),
        (journal, {"feeds": [rd.FeedHole(diameter=3)]}, "longer than"),
        (journal, {"feeds": [rd.Groove(arc=0.3)], "supply_pressure": 1e5}, "open at"),
        (journal, {"feeds": [rd.Groove(arc=2 * np.pi)]}, "no wall"),
        (journal, {"clearance": 1e-4}, "clearance"),
        (ring, {"inner_clearance": 0}, "inner_clearance"),
        (ring, {"outer_diameter": 0.012}, "must exceed"),
        (ring, {"holes": 3}, "needs a hole_diameter"),
        (ring, {"holes": 12, "hole_diameter": 0.003}, "too little wall"),
    ],
)
def test_impossible_bearings_are_refused(make, options, message):
    with pytest.raises(ValueError, match=message):
        make(**options)


HOT = rd.Oil(viscosity=0.03, temperature_coefficient=0.001)


@pytest.mark.parametrize(
    ("bearing", "arguments", "message"),
    [
        (journal(), {"load": -1}, "load must be"),
        (journal(), {"rpm": np.nan}, "rpm must be"),
        (journal(), {"slope": (1e-4, 0)}, "tilt=True"),
        (journal(tilt=True), {"slope": 1e-4}, "the pair"),
        (journal(tilt=True), {"slope": (1e-2, 0)}, "collapses"),
        (journal(), {"rpm": 0}, "cannot carry"),
        (ring(), {"rpm": 0, "load": 5}, "cannot carry"),
        (journal(), {"rpm": 1}, "cannot carry"),
        (journal(), {"load": 1e12}, "collapses"),
        (journal(roughness=1e-6), {"load": 1e6, "rpm": 1}, "collapses"),
        (journal(oil=HOT), {"load": 0}, "heats up"),
        (journal(compliance=1e-9), {"load": 1e5}, "load=100000"),
    ],
)
def test_impossible_states_are_refused(bearing, arguments, message):
    with pytest.raises(ValueError, match=message):
        rd.bearing_equilibrium(bearing, **{"load": 5e3, "rpm": RPM} | arguments)


def test_only_film_bearings_have_an_equilibrium():
    with pytest.raises(TypeError, match="JournalBearing"):
        rd.bearing_equilibrium("bearing", load=1, rpm=1)


def test_a_rough_journal_at_rest_lies_on_its_asperities():
    result = rd.bearing_equilibrium(journal(roughness=1e-6), load=1e3, rpm=0)
    assert result.attitude_angle == pytest.approx(0, abs=1e-4)
    assert 1e-6 < result.min_film_thickness < 4e-6
    assert result.asperity_load == pytest.approx(1e3, rel=0.01)
    assert result.friction_loss == result.pressure.max() == 0


def test_random_bearings_balance_their_load():
    rng = np.random.default_rng(5)
    for _ in range(40):
        bearing = journal(
            length=rng.uniform(0.02, 0.15),
            oil=rd.Oil(
                viscosity=0.03,
                pressure_coefficient=rng.choice([0, 2e-8]),
                temperature_coefficient=rng.choice([0, 0.03]),
            ),
            cavitation=rng.choice(["reynolds", "guembel"]).item(),
            feeds=[rd.FeedHole(diameter=0.008, angle=rng.uniform(0, 3))],
            supply_pressure=rng.uniform(0, 4e5),
            wall_conductance=20,
        )
        load = 10 ** rng.uniform(2, 4)
        result = rd.bearing_equilibrium(bearing, load=load, rpm=10 ** rng.uniform(3, 4))
        across = simpson(result.pressure, x=result.z, axis=0) * 0.05 * result.angles[1]
        assert -across @ np.sin(result.angles) == pytest.approx(load, abs=0.05 * across.sum())
        assert result.min_film_thickness == pytest.approx(
            CLEARANCE * (1 - result.eccentricity_ratio)
        )
        assert np.linalg.eigvals(result.damping).real.min() > 0


def test_bearings_are_values():
    bearing = full_ring()
    assert pickle.loads(pickle.dumps(bearing)) == bearing == full_ring()
    assert hash(bearing) == hash(full_ring())
    assert rd.FloatingRingBearing.model_validate_json(bearing.model_dump_json()) == bearing


def test_values_may_be_given_with_units():
    oil = rd.Oil(viscosity="11.3 mPa*s", temperature="100 degC", pressure_coefficient="22 1/GPa")
    assert (oil.viscosity, oil.temperature, oil.pressure_coefficient) == pytest.approx(
        (0.0113, 373.15, 2.2e-8)
    )
    bearing = full_ring(inner_clearance="17 um", supply_pressure="3 bar", ring_mass="10 g")
    assert (bearing.inner_clearance, bearing.supply_pressure, bearing.ring_mass) == pytest.approx(
        (17e-6, 3e5, 0.01)
    )


def test_plots_show_the_pressure():
    result = rd.bearing_equilibrium(journal(), load=5e3, rpm=RPM)
    assert result.plot().collections[0].zmax == pytest.approx(result.pressure.max() / 1e6)
    both = rd.bearing_equilibrium(full_ring(), load=6, rpm=60000).plot()
    assert [ax.get_title() for ax in both] == ["Inner film", "Outer film"]
