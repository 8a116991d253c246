"""Labelled records from a rotor and its faults."""

import hashlib
import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from rotordyn import _checks
from rotordyn._checks import RandomState
from rotordyn._parallel import Progress, progress_bar, spread_tasks
from rotordyn.datasets._batches import Recorder, make_batch, plan_batches
from rotordyn.datasets._draws import Condition, RotorSource, Run, draw_runs, tabulate
from rotordyn.datasets._stores import FileStore, MemoryStore, interrupted_seed
from rotordyn.dynamics import _arguments
from rotordyn.dynamics._recorder import Noise
from rotordyn.io._files import PathLike
from rotordyn.model._probe import Probe
from rotordyn.records._dataset import Dataset, FailedRun

#: Runs that share their harmonic solves are made together, this many samples at a time.
_BATCH_SAMPLES = 2**18
#: How many samples may wait to be written to a file.
_WAITING_SAMPLES = 2**22
#: Every run's faults, and any rotor of its own, are drawn first and held in memory.
_MOST_RUNS, _MOST_ROTORS = 1_000_000, 100_000


def make_dataset(
    rotor: RotorSource,
    conditions: Mapping[Any, Condition],
    *,
    n_per_class: int,
    rpm: Any,
    duration: float,
    fs: float,
    snr_db: float | None = None,
    noise_rms: float | None = None,
    records_per_run: int = 1,
    speed_wander: float = 0.0,
    path: PathLike | None = None,
    n_jobs: int | None = None,
    random_state: RandomState = None,
    progress: Progress = "auto",
) -> Dataset:
    """Simulates steady records of each condition, each with its own noise and starting angle.

    Parameters
    ----------
    rotor : Rotor or callable
        The machine with its probes, or a function from a NumPy generator to one.
    conditions : mapping
        From a label to a list of faults, or to a function from a NumPy generator to such a list.
    n_per_class : int
        Records for each label.
    rpm : float, sequence or scipy.stats distribution
        One speed, speeds to use equally often, or a distribution to draw from.
    duration, fs, snr_db, noise_rms
        Of each record, as in `simulate`.
    records_per_run : int
        Records that share one draw of rotor, speed and faults, and so a value in ``groups``.
    speed_wander : float
        The RMS of a slow random drift of the speed, as a share of it; up to 0.1.
    path : str or path, optional
        An HDF5 file to stream the records to, in bounded memory. The same call resumes a job that
        was killed, and opens one that has finished. ``X`` is then a memory map of the file.
    n_jobs : int, optional
        Threads; -1 uses every core. Under ``joblib.parallel_config(backend="dask")`` the runs go
        to that cluster. The result depends on neither.
    random_state : int or numpy.random.Generator, optional
    progress : bool or "auto"

    Returns
    -------
    Dataset
        Ordered by label. In ``parameters`` a fault goes by its name or its kind
        (``"rub_pulse.force"``); a random rotor's parameters are there too. The records of a
        run that fails are left out, with a warning, and the run is listed in ``failures``. If
        every run fails, the first one's error is raised.
    """
    from threadpoolctl import threadpool_limits

    n_samples = _arguments.sample_count(duration, fs)
    noise = Noise(snr_db, noise_rms)
    if not isinstance(conditions, Mapping) or not conditions:
        raise ValueError(f"conditions must map labels to lists of faults, got {conditions!r}")
    if _checks.non_negative("speed_wander", speed_wander) > 0.1:
        raise ValueError(f"speed_wander is a share of the speed, up to 0.1; got {speed_wander}")
    n_records = len(conditions) * _checks.count("n_per_class", n_per_class)
    n_runs = len(conditions) * -(-n_per_class // _checks.count("records_per_run", records_per_run))
    if n_runs > (most := _MOST_ROTORS if callable(rotor) else _MOST_RUNS):
        raise ValueError(
            f"{n_runs} runs are over the limit of {most}; lower n_per_class, raise "
            "records_per_run, or make several data sets"
        )
    in_memory = 8 * n_samples * (path is None)
    too_large = "lower n_per_class" + (", duration or fs, or stream with path=" * (path is None))
    _checks.output_size(n_records * (in_memory + 500), too_large)

    seed = _seed(interrupted_seed(path) if random_state is None and path else random_state)
    rng = np.random.default_rng(seed)
    source = rotor if callable(rotor) else _arguments.check_rotor(rotor)
    runs = draw_runs(source, conditions, rpm, n_per_class, records_per_run, rng)
    probes = _common_probes(runs)
    _checks.output_size(n_records * len(probes) * in_memory, too_large)
    run_samples = len(probes) * n_samples * min(records_per_run, n_per_class)
    _checks.output_size(8 * run_samples, "lower records_per_run, duration or fs")

    lengths = [len(run.rows) for run in runs]
    drawn = tabulate(runs, rotors_vary=callable(rotor))
    description: dict[str, Any] = {
        "y": np.repeat(list(conditions), n_per_class),
        "fs": fs,
        "rpm": np.repeat([run.rpm for run in runs], lengths),
        "groups": np.repeat(np.arange(len(runs)), lengths),
        "channels": [probe.channel for probe in probes],
        "units": [probe.unit for probe in probes],
        "parameters": {name: np.repeat(values, lengths) for name, values in drawn.items()},
        "seed": seed,
        "failures": [],
    }
    recorder = Recorder(n_samples, fs, noise, speed_wander, rng.integers(2**63, size=2).tolist())
    batches = plan_batches(runs, recorder, _BATCH_SAMPLES // run_samples)
    shape = n_records, len(probes), n_samples
    store: MemoryStore | FileStore
    if path is None:
        store, ahead = MemoryStore(shape, description), None
    else:
        job = _fingerprint(runs, (shape, float(fs), vars(noise), float(speed_wander), seed))
        store = FileStore(path, shape, description, job)
        ahead = 1 + _WAITING_SAMPLES // (run_samples * max(len(batch.runs) for batch in batches))

    errors: dict[int, Exception] = {}
    # One BLAS thread to a run keeps threads from competing, and the sums in one order.
    with (
        store as done,
        progress_bar(progress, n_records, "record") as advance,
        threadpool_limits(1),
    ):
        advance(int(done.sum()))
        batches = [batch for batch in reversed(batches) if not done[batch.rows].all()]
        pending = (batches.pop() for _ in range(len(batches)))  # lets go of each batch's model
        for rows, outcome in spread_tasks(make_batch, pending, n_jobs, ahead=ahead):
            if isinstance(outcome, Exception):
                errors |= dict.fromkeys(description["groups"][rows].tolist(), outcome)
            else:
                store.put(rows, *outcome)
            advance(len(rows))

    if len(errors) == len(runs):
        store.discard()
        errors[0].add_note(
            f"In a run of {runs[0].label!r} at {runs[0].rpm:g} rpm, with {runs[0].faults}"
        )
        raise errors[0]
    data = store.finish([_failure(runs[i], errors[i], description) for i in sorted(errors)])
    if data.failures:
        warnings.warn(
            f"{len(data.failures)} of {len(runs)} runs failed and are left out; the data set's "
            f"failures lists them. The first: {data.failures[0]}",
            stacklevel=2,
        )
    return data


def _seed(random_state: RandomState) -> int:
    """One whole number that makes the data set again."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(np.random.default_rng(random_state).integers(2**63))


def _failure(run: Run, error: Exception, description: Mapping[str, Any]) -> FailedRun:
    row = run.rows[0]
    values = {path: float(column[row]) for path, column in description["parameters"].items()}
    present = {path: value for path, value in values.items() if not np.isnan(value)}
    return FailedRun(description["y"].item(row), run.rpm, present, str(error))


def _fingerprint(runs: Sequence[Run], settings: object) -> str:
    """Equal for two calls only if they make the same records."""
    digest, rotor = hashlib.sha256(repr(settings).encode()), None
    for run in runs:
        if run.rotor is not rotor:
            digest.update(repr(rotor := run.rotor).encode())
        faults = [(type(fault).__name__, vars(fault)) for fault in run.faults]
        digest.update(repr((run.label, run.rpm, faults, run.rows)).encode())
    return digest.hexdigest()


def _common_probes(runs: Sequence[Run]) -> list[Probe]:
    probes = _arguments.chosen_probes(runs[0].rotor, None)
    for rotor in {id(run.rotor): run.rotor for run in runs}.values():
        if (units := [p.unit for p in rotor.probes]) != [p.unit for p in probes]:
            raise ValueError(
                "every rotor must have probes of the same quantities, but got channels in "
                f"{[p.unit for p in probes]} and in {units}"
            )
    return probes
