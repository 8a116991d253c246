"""Training records made by adding simulated faults to the real machine's healthy spectrum.

Run-out, healthy harmonics, sensor gains and the noise floor are hard to simulate and easy to
measure, so they come from the machine. Only what a fault adds comes from the simulation. The
spreads below say how far a real machine may stray from either. They are assumed, and were adjusted
on development data.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from rotordyn._checks import Array
from rotordyn.datasets._recipes import Rng, log_uniform
from rotordyn.learn._growth import HALVES, WHOLE, HealthySpectrum

# Deviations of log amplitudes.
_DRIFT = (0.03, 0.2)  # of a healthy 1x between runs; its harmonics drift half as much again
_SENSOR_PLACE = 0.2  # of a channel's share of the fault
_SUPPORT_RESONANCES = 0.3  # of the fault's share at each order
_SPECTRAL_TILT = 0.45  # per factor e in frequency: sensors, filters, mounts
_NOISE_LEVEL = 0.25
_NOISE_LUMPS = 0.6
_PRELOAD = 0.9  # of a channel's healthy tones, when the load on its support changes
_SEVERITY = 0.5  # the logistic scale of a fault's size about the simulated one

# The share of records with anything but drift, noise and the simulated fault in them.
_UNRULY = 0.8
# The share whose phases no longer follow the healthy ones, as after a rebuild.
_REPHASED = 0.05
# One sensor among several may be remounted, or sit on a part that was. It mostly reads lower.
_ASTRAY_WHEN_HEALTHY, _ASTRAY_WHEN_FAULTY, _ASTRAY_LOG_GAIN = 0.04, 0.12, (-0.7, 1.0)
# The chance that supports are nonlinear rises from the first value, on a machine with a pure 1x,
# by one where its healthy harmonics are the second value times the 1x.
_NONLINEAR_WHEN_PURE, _IMPURE = 0.25, 0.4
_SWELLING = 0.7  # the share of those whose healthy harmonics grow with the motion
_DISTORTION = (0.1, 0.6)  # 4x over 2x, where there is any
_HEAVY = (
    0.3  # the 2x, over the healthy 1x, at which it stiffens and distorts half as much as it can
)
_RINGING = 4  # the order from which a harder contact raises a harmonic in full
_MUTED = 0.3  # the least that a preload leaves of the fault's own force

# A fault shows once it adds this much of a healthy tone, of that tone's scatter, and of the noise.
_OVER_TONE, _OVER_SCATTER, _OVER_NOISE = 0.35, 3.0, 1.5
_LEAST_TELLTALE = 0.05  # of the order that shows most
_PREFERENCE = 0.5  # for machines on which it shows, as a power of that chance


class SideEffects(NamedTuple):
    """What a fault does to a real machine beyond what its model gives."""

    #: The fault counts as present once this order or a higher one shows it.
    telltale_order: int = 1
    #: Whether its 1x is a reaction to the healthy one, and so at a fixed angle to it.
    reactive: bool = False
    #: How much it may lower the healthy 1x by stiffening the rotor, as a deviation of its log.
    stiffening: float = 0.0
    #: The share of cases on nonlinear supports in which it moves load between them.
    preloading: float = 0.0
    #: The share of those in which its 2x brings a series of higher harmonics with it.
    distorted: float = 0.0
    #: The share of cases that do not repeat every revolution, and so fill the half orders.
    irregular: float = 0.0


SIDE_EFFECTS = {
    "unbalance": SideEffects(),
    "misalignment": SideEffects(2, stiffening=0.8, preloading=0.6, distorted=0.85, irregular=0.1),
    "rub": SideEffects(3, reactive=True, irregular=0.3),
    "crack": SideEffects(3),
    "looseness": SideEffects(reactive=True, distorted=0.4, irregular=0.2),
    "bow": SideEffects(),
    "wear": SideEffects(reactive=True),
}


class Grafter:
    """Makes one simulated record for each row of ``healthy``, with phases from the healthy ones."""

    def __init__(self, rng: Rng, healthy: HealthySpectrum) -> None:
        self.rng, self.usual = rng, healthy
        self.levels, self.tones, self.noise = healthy.levels, healthy.tones, healthy.noise
        self.shape = self.levels.shape
        self.each, self.by_channel = (self.shape[0], 1, 1), (*self.shape[:2], 1)
        self.by_order = (self.shape[0], 1, self.shape[2])
        self.orders = np.arange(1, self.shape[-1] + 1) / 2
        scatter = np.hypot(_OVER_TONE, _OVER_SCATTER * np.minimum(healthy.scatter, 1)) * self.tones
        self.threshold = np.hypot(scatter, _OVER_NOISE * self.noise)
        impurity = np.median(_norm(self.tones[..., 3::2]) / self.levels[..., 1:2], axis=1)
        self.nonlinearity = _NONLINEAR_WHEN_PURE + impurity[:, None] / _IMPURE

    def healthy(self) -> Array:
        """Return the complex amplitudes of healthy records."""
        return self._sensed(self._drifted(), self.noise, self._some(_UNRULY), _ASTRAY_WHEN_HEALTHY)

    def faulty(self, effects: SideEffects, signatures: Array) -> Array:
        """The same with a fault, where ``signatures`` holds what it adds over the healthy 1x."""
        rng, each, shape = self.rng, self.each, self.shape
        # Machines on which the fault would go unseen say little about how it looks when it shows.
        shows = self._shows(np.abs(signatures) * self.levels[..., 1:2], effects) ** _PREFERENCE
        signatures = signatures[rng.choice(shape[0], shape[0], p=shows / shows.sum())]
        added = np.abs(signatures) * self.levels[..., 1:2]
        second = np.mean((added / self.usual.full_scale)[..., 3:4], axis=1, keepdims=True)
        unruly, heavy = self._some(_UNRULY), second / (second + _HEAVY)
        nonlinear = unruly & self._some(self.nonlinearity)
        distortion = heavy * (nonlinear & self._some(effects.distorted))
        added = self._shaped(added, distortion, unruly & self._some(effects.irregular))
        added = self._graded(added, effects)

        # A preload leaves the supports stiffer or softer, and may show as little else.
        preloaded = nonlinear & self._some(effects.preloading)
        shift = self._normal(self.by_channel, shape) + 1j * rng.normal(size=shape)
        tones = self._drifted() * np.exp(preloaded * _PRELOAD * rng.uniform(0.3, 1, each) * shift)
        added *= np.where(preloaded, log_uniform(rng, _MUTED, 1, each), 1)
        stiffening = unruly * heavy * effects.stiffening * rng.random(each)
        tones[..., 1:2] *= np.exp(stiffening * rng.normal(-1, 1, each))

        # The angle between fault and healthy vibration is simulated at 1x, and unknown elsewhere.
        angles = rng.uniform(0, 2 * np.pi, self.by_order) + rng.normal(0, 0.7, shape)
        turn = rng.uniform(0, 2 * np.pi, each) * (not effects.reactive)
        angles[..., 1:2] = np.angle(signatures[..., 1:2]) + rng.normal(
            turn, _SENSOR_PLACE, self.by_channel
        )
        tones += added * np.exp(1j * angles)

        power = (nonlinear & self._some(_SWELLING)) * rng.uniform(0, 1.3, each)
        first = np.maximum(np.abs(tones[..., 1:2]) / self.levels[..., 1:2], 1)
        tones[..., 2:] += self.tones[..., 2:] * (first**power - 1)
        # The noise often grows with the motion too.
        swell = np.maximum(_norm(tones) / _norm(self.levels), 1) ** (unruly & self._some(0.4))
        return self._sensed(tones, self.noise * swell, unruly, _ASTRAY_WHEN_FAULTY)

    def _some(self, share: float | Array) -> Array:
        """Pick records at random."""
        return np.asarray(self.rng.random(self.each) < share)

    def _normal(self, *shapes: tuple[int, ...]) -> Array:
        """Standard normal values, made in equal parts of values that are shared in each way."""
        return np.asarray(sum(self.rng.normal(size=shape) for shape in shapes) / len(shapes) ** 0.5)

    def _drifted(self) -> Array:
        """The healthy tones of another run."""
        drift = log_uniform(self.rng, *_DRIFT, self.each) * np.where(self.orders == 1, 1, 1.5)
        size = self._normal(self.each, self.by_order, self.shape)
        size *= np.hypot(drift, self.usual.scatter)
        rephased = self._some(_REPHASED) * self.rng.uniform(0, np.pi, self.each)
        angle = self._normal(self.by_order, self.shape)
        angle *= np.hypot(drift + rephased, self.usual.phase_scatter)
        return np.asarray(self.tones * np.exp(size + 1j * angle))

    def _sensed(self, tones: Array, noise: Array, unruly: Array, astray: float) -> Array:
        rng, each, shape = self.rng, self.each, self.shape
        is_astray = unruly & (rng.random(self.by_channel) < astray * (1 - 1 / shape[1]))
        tones = tones * np.exp(is_astray * rng.normal(*_ASTRAY_LOG_GAIN, self.by_channel))
        # Real noise is neither steady nor smooth: other machines' tones come and go.
        lumps = rng.uniform(0, _NOISE_LUMPS, each) * rng.normal(size=shape)
        noise = noise * np.exp(unruly * (rng.normal(0, _NOISE_LEVEL, each) + lumps))
        draws = rng.normal(0, 0.5**0.5, (*shape, 2)).view(complex)[..., 0]
        return np.asarray((tones + noise * draws) * (self.levels > 0))

    def _shaped(self, added: Array, distortion: Array, irregular: Array) -> Array:
        """Bring what a fault adds to the sensors along a path unlike the simulated one."""
        rng, each = self.rng, self.each
        # Backlash and preloaded supports spread the 2x over a series, even orders first.
        series = self.orders[5::2]
        spread = distortion * log_uniform(rng, *_DISTORTION, each)
        odd = np.where(series % 2, rng.uniform(0.2, 1, each), 1)
        tail = added[..., 3:4] * spread * odd * (series / 4) ** -rng.uniform(0, 1.5, each)
        added[..., 5::2] = np.hypot(added[..., 5::2], tail)
        added[HALVES] += irregular * log_uniform(rng, 0.05, 1, each) * added[WHOLE]
        path = (
            rng.normal(0, _SENSOR_PLACE, self.by_channel)
            + rng.normal(0, _SUPPORT_RESONANCES, self.shape) * (self.orders != 1)
            + rng.normal(0, _SPECTRAL_TILT, each) * np.log(self.orders)
        )
        return np.asarray(added * np.exp(path))

    def _graded(self, added: Array, effects: SideEffects) -> Array:
        """Scale by a log-logistic severity, cut off where the fault stops showing."""
        shows = self._shows(added, effects)
        scale = np.exp(-_SEVERITY * logit(shows * (1 - self.rng.random(len(shows)))))
        scale = scale.reshape(self.each)
        if effects.reactive and effects.telltale_order > 1:
            # A harder contact rings more, but takes no more off the 1x than the overlap.
            ringing = np.clip((self.orders - 1) / (_RINGING - 1), 0, 1)
            scale = np.minimum(scale, 1) * np.maximum(scale, 1) ** ringing
        return np.asarray(added * scale)

    def _shows(self, added: Array, effects: SideEffects) -> Array:
        """The chance that each record's telltale orders stand out from drift, scatter and noise."""
        seen = np.sqrt(np.mean((added / self.threshold) ** 2 * (self.levels > 0), axis=1))
        telltale = seen[:, 2 * effects.telltale_order - 1 :].max(axis=1)
        telltale = np.maximum(telltale, _LEAST_TELLTALE * seen.max(axis=1) + 1e-12)
        return np.asarray(expit(np.log(telltale) / _SEVERITY))


def _norm(amplitudes: Array) -> Array:
    return np.asarray(np.linalg.norm(amplitudes, axis=-1, keepdims=True))
