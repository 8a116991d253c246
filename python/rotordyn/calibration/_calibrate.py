"""Fitting a rotor's parameters to recordings and natural frequencies."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from rotordyn._checks import Array, choice, count, positive
from rotordyn._parallel import Progress, progress_bar
from rotordyn.calibration._compare import compare_exact
from rotordyn.calibration._evidence import Evidence
from rotordyn.calibration._fit import Fit, Solution
from rotordyn.calibration._harmonics import check_recording, highest_order, with_true_speed
from rotordyn.calibration._parameters import Machine, Parameters
from rotordyn.calibration._result import Calibration
from rotordyn.dynamics._arguments import check_rotor, listed
from rotordyn.dynamics._simulate import is_linear
from rotordyn.model._excitations import BladePass
from rotordyn.model._faults import Fault
from rotordyn.model._rotor import Rotor
from rotordyn.records._dataset import Dataset
from rotordyn.records._recording import Recording

_MOST_PARAMETERS, _MOST_STARTS, _HIGHEST_ORDER = 100, 10_000, 1000
#: A model that misses more than this share of the readings does not describe the machine.
_POOR_FIT = 0.3


def calibrate(
    rotor: Rotor,
    recordings: Recording | Iterable[Recording] | Dataset = (),
    *,
    parameters: Mapping[Any, Sequence[float | str]],
    natural_frequencies: ArrayLike | Mapping[float, ArrayLike] | None = None,
    frequency_uncertainty: float = 0.005,
    phase_reference: bool | Literal["auto"] = "auto",
    faults: Iterable[Fault] = (),
    orders: Sequence[int] | None = None,
    n_starts: int | None = None,
    progress: Progress = "auto",
) -> Calibration:
    """Fit a rotor's parameters to measurements, and say how well they are known.

    The complex amplitudes of the shaft orders are matched by least squares, each weighted by the
    noise around it. Cosine similarity is reported but not fitted, since it ignores scale.

    Parameters
    ----------
    rotor : Rotor
        The first guess, with a probe for each channel: by name if they have the same names.
    recordings : Recording, sequence of them, or Dataset
        Steady records or run-ups; in SI unless they have units. A constant speed may be 3 % off.
    parameters : mapping
        From a path (see `Rotor.replace`) to its (low, high) bounds, which may have units. A tuple
        of paths shares one value. A fault's parameters go by its name or as ``"faults.0.force"``.
    natural_frequencies : sequence of float, or mapping from rpm to one, optional
        The lowest damped frequencies in Hz, by default at standstill. A pair of modes that the
        measurement saw as one may be given once.
    frequency_uncertainty : float
        Their standard error, as a share.
    phase_reference : bool or "auto"
        Whether every recording starts at shaft angle zero, as one triggered by a keyphasor does.
        "auto" takes that to be so if the phases bear it out.
    faults : sequence of faults
        Those present during the recordings.
    orders : sequence of int, optional
        By default 1 for a linear rotor without faults, otherwise 1, 2 and 3; and that of each
        `BladePass`. A `FlowNoise` counts as noise on the orders, and is not fitted.
    n_starts : int, optional
        Searches from the first guess and from points spread over the bounds: by default 8, or 3
        for a model that needs time stepping.
    progress : bool or "auto"

    Returns
    -------
    Calibration

    Warns
    -----
    UserWarning
        If the model does not fit, or naming the parameters that the data cannot determine.
    """
    machine = Machine(check_rotor(rotor), tuple(listed("faults", faults, Fault)))
    space = Parameters(machine, parameters)
    if len(space.keys) > _MOST_PARAMETERS:
        raise ValueError(f"parameters has {len(space.keys)} entries; at most {_MOST_PARAMETERS}")
    choice("phase_reference", phase_reference, (True, False, "auto"))
    measured = _read_recordings(recordings)
    evidence = Evidence(
        machine,
        measured,
        _read_orders(orders, machine, measured),
        natural_frequencies,
        positive("frequency_uncertainty", frequency_uncertainty),
    )
    if not measured and not evidence.frequencies.size:
        raise ValueError("there is nothing to fit to; give recordings or natural_frequencies")
    n_starts = (8 if evidence.is_exact else 3) if n_starts is None else count("n_starts", n_starts)
    if n_starts > _MOST_STARTS:
        raise ValueError(f"n_starts={n_starts} is over the limit of {_MOST_STARTS}")

    undecided = phase_reference == "auto" and bool(measured)
    with progress_bar(progress, n_starts * (1 + undecided), "search") as advance:
        fit = Fit(space, evidence, n_starts, advance)
        solution = fit.choose_reference() if undecided else fit.solve(phase_reference is True)
    result = _report(space, evidence, solution)
    if result.model_error > _POOR_FIT:
        warnings.warn(
            f"the fitted model still misses {result.model_error:.0%} of each reading; widen the "
            "bounds, fit more parameters, or check the probes' places, order and units",
            stacklevel=2,
        )
    if result.unidentifiable:
        warnings.warn(
            f"the data cannot determine {', '.join(map(repr, result.unidentifiable))}; fix some of "
            "them, narrow their bounds, or add speeds, probes or a phase reference",
            stacklevel=2,
        )
    return result


def _read_recordings(given: Recording | Iterable[Recording] | Dataset) -> list[Recording]:
    if isinstance(given, Dataset):
        given = map(given.recording, range(len(given)))
    each = [given] if isinstance(given, Recording) else given
    return [with_true_speed(check_recording(f"recording {i}", one)) for i, one in enumerate(each)]


def _read_orders(
    orders: Sequence[int] | None, machine: Machine, recordings: list[Recording]
) -> Array:
    if orders is None:
        wanted = 1 if is_linear(*machine) and not machine.faults else 3
        parts = (*machine.rotor.excitations, *machine.faults)
        blades = [part.blades for part in parts if isinstance(part, BladePass)]
        usual = np.unique([*range(1, wanted + 1), *blades])
        return usual[usual <= min(map(highest_order, recordings), default=1)]
    if not len(orders):
        raise ValueError("orders is empty; give whole orders such as (1, 2)")
    chosen = np.unique([count("each of orders", order) for order in orders])
    if chosen[-1] > _HIGHEST_ORDER:
        raise ValueError(f"orders may go up to {_HIGHEST_ORDER}, got {chosen[-1]}")
    return chosen


def _report(space: Parameters, evidence: Evidence, solution: Solution) -> Calibration:
    point, machine = solution.point, space.machine(solution.point)
    deviations = np.sqrt(np.diag(solution.covariance))
    errors = np.where(solution.undetermined, np.inf, deviations * space.slopes(point))
    at_bound = (np.abs(point - 0.5) > 0.5 - 1e-4) & ~space.periodic & ~solution.undetermined
    prediction = evidence.predict(machine)
    comparisons = tuple(
        compare_exact(
            evidence.run(machine, i, one.fs, one.duration), one, None, None, solution.locked
        )
        for i, one in enumerate(evidence.recordings)
    )
    scores = [(each.cosine_similarity, each.residual) for each in comparisons]
    similarity, residual = np.mean(scores, axis=0) if scores else np.empty((2, 0))
    return Calibration(
        rotor=machine.rotor,
        faults=machine.faults,
        parameters=dict(zip(space.keys, space.values(point).tolist(), strict=True)),
        uncertainties=dict(zip(space.keys, errors.tolist(), strict=True)),
        unidentifiable=tuple(compress(space.keys, solution.undetermined)),
        at_bounds=tuple(compress(space.keys, at_bound)),
        correlation=solution.covariance / np.outer(deviations, deviations),
        phase_reference=solution.locked,
        model_error=solution.model_error,
        cosine_similarity=similarity,
        residual=residual,
        comparisons=comparisons,
        rpm=evidence.rpm,
        orders=evidence.orders,
        measured_amplitudes=np.abs(evidence.phasors),
        fitted_amplitudes=np.abs(prediction.phasors),
        measured_frequencies=evidence.frequencies,
        fitted_frequencies=prediction.frequencies,
    )
