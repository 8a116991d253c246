"""Learn a machine from a folder of healthy CSV files, then diagnose a folder of new ones.

    python examples/diagnose_folder.py HEALTHY_FOLDER NEW_FOLDER

Each file has a time column, a column "rpm" and accelerometers with their unit, such as "DE (g)".
Without arguments, the example writes simulated files of that kind and uses those.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import rotordyn as rd


def diagnose(healthy_folder, new_folder):
    healthy = rd.io.read_folder(healthy_folder, label="normal", rpm="rpm", record_duration=1)
    model = rd.learn.SimToRealClassifier(random_state=0).fit(healthy)
    return model.diagnose(rd.io.read_folder(new_folder, rpm="rpm", record_duration=1))


def write_simulated_files(folder):
    """Runs of 2 to 4 s, each at its own slowly drifting speed."""
    rng = np.random.default_rng(0)
    sensors = [
        rd.Probe(at=at, quantity="acceleration", name=name) for at, name in enumerate(["DE", "NDE"])
    ]
    runs = {f"healthy/day {day}": [] for day in range(1, 9)} | {
        "new/normal": [],
        "new/unbalance": [rd.Unbalance(at=0.5, magnitude=0.03)],
        "new/misalignment": [rd.Misalignment(at=1, offset=2e-3, coupling_mass=1.8)],
        "new/rub": [rd.RubPulse(at=0.5, force=90, width=0.1)],
    }
    for name, faults in runs.items():
        rpm = rng.uniform(900, 1100)
        run = rd.simulate(
            rd.presets.turbine_rig(),
            rpm=rd.Ramp(rpm, rpm + rng.uniform(-10, 10)),
            duration=rng.uniform(2, 4),
            fs=2560,
            faults=faults,
            probes=sensors,
            noise_rms=0.05,
            random_state=rng,
        ).to("g")
        (path := folder / f"{name}.csv").parent.mkdir(exist_ok=True)
        rd.io.save_recording(run, path)
    return folder / "healthy", folder / "new"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(diagnose(*(sys.argv[1:] or write_simulated_files(Path(scratch)))))
