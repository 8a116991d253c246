"""The housing as a small linear structure."""

from collections.abc import Sequence

import numpy as np

from rotordyn._checks import Array
from rotordyn.model._housing import Housing, Mount


class HousingModel:
    """``h'' + damping h' + stiffness h = rows.T f``, seen at the axial positions ``places``.

    Attributes
    ----------
    rows : array, (2 * 2 * places, coordinates)
        Displacement and slope at each place in x, then in y. Only the rigid body has a slope.
    """

    def __init__(self, housing: Housing, places: Sequence[float], tolerance: float) -> None:
        self._housing, self._tolerance = housing, tolerance
        self._n_body = 4 * bool(housing.mounts)
        masses = [value for value in (housing.mass, housing.diametral_inertia) if value] * 2
        masses += [pedestal.mass for pedestal in housing.pedestals for _ in "xy"]
        self._first_mode = len(masses)
        self.size = len(masses) + len(housing.modes)
        self._unit = np.eye(self.size) / np.sqrt([*masses, *[1] * len(housing.modes)])

        rates = np.array([2 * np.pi * mode.frequency for mode in housing.modes])
        ratios = np.array([mode.damping_ratio for mode in housing.modes])
        self.stiffness = np.diag([*[0.0] * len(masses), *rates**2])
        self.damping = np.diag([*[0.0] * len(masses), *2 * ratios * rates])
        for mount in housing.mounts:
            self._connect(mount, self._body(mount.at))
        for index, pedestal in enumerate(housing.pedestals):
            self._connect(pedestal, self._pedestal(index) - self._body(pedestal.at))
        self.frequencies = np.sqrt(np.diag(self.stiffness))

        slope = self._unit[[1, 3]] if housing.mounts else np.zeros((2, self.size))
        self.rows = np.stack([r for at in places for r in (self._motion(at), slope)], axis=1)
        self.rows = self.rows.reshape(-1, self.size)

    def receptances(self, frequencies: Array, forces: Array, sensors: Array) -> Array:
        """(frequencies, sensors, forces), both laid out as ``rows`` are."""
        w, n = frequencies[:, None, None], self._first_mode
        loads, readers = (forces @ self.rows).T, sensors @ self.rows
        masses = self.stiffness[:n, :n] + 1j * w * self.damping[:n, :n] - w**2 * np.eye(n)
        # The modes do not interact.
        modes = self.stiffness.diagonal()[n:] + 1j * w * self.damping.diagonal()[n:] - w**2
        return np.asarray(
            readers[:, :n] @ np.linalg.solve(masses, loads[None, :n])
            + readers[:, n:] / modes @ loads[n:]
        )

    def coordinates(self, motion: Array) -> Array:
        """Of a static motion caused by forces at the places: the one with the least energy."""
        unit_energy = np.linalg.inv(np.linalg.cholesky(self.stiffness)).T
        return np.asarray(unit_energy @ np.linalg.lstsq(self.rows @ unit_energy, motion, 1e-11)[0])

    def _connect(self, spring: Mount, stretch: Array) -> None:
        self.stiffness += stretch.T * [spring.kxx, spring.kyy] @ stretch
        self.damping += stretch.T * [spring.cxx, spring.cyy] @ stretch

    def _body(self, at: float) -> Array:
        if (centre := self._housing.centre) is None:
            return np.zeros((2, self.size))
        return np.asarray(self._unit[[0, 2]] + (at - centre) * self._unit[[1, 3]])

    def _pedestal(self, index: int) -> Array:
        return np.asarray(self._unit[self._n_body + 2 * index :][:2])

    def _motion(self, at: float) -> Array:
        housing = self._housing
        pedestal = self._find([each.at for each in housing.pedestals], at)
        rows = self._body(at) if pedestal is None else self._pedestal(pedestal).copy()
        if housing.modes:
            if (station := self._find(housing.stations, at)) is None:
                raise ValueError(
                    f"the housing's modes are not known at {at:g} m; "
                    f"add that place to its stations, {list(housing.stations)}"
                )
            rows[:, self._first_mode :] = np.transpose([m.shape[station] for m in housing.modes])
        return rows

    def _find(self, places: Sequence[float], at: float) -> int | None:
        return next((i for i, z in enumerate(places) if abs(z - at) <= self._tolerance), None)
