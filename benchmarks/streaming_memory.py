"""The peak memory of a process that streams a large data set to disk. It needs Linux."""

import resource
import tempfile
from pathlib import Path

import rotordyn as rd

with tempfile.TemporaryDirectory() as folder:
    data = rd.datasets.make_dataset(
        rd.presets.turbine_rig(),
        {"normal": []},
        n_per_class=10_000,
        rpm=1000,
        duration=16,
        fs=2000,
        snr_db=10,
        n_jobs=2,
        path=Path(folder, "large.h5"),
    )
peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(f"{data.X.nbytes / 1e6:.0f} MB streamed by a process of {peak / 1e6:.0f} MB at its peak")
