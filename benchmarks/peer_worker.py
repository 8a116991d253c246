"""Serves timing requests in ROSS's environment: one line of JSON in, one out."""

import importlib
import json
import os
import sys
from functools import partial

from numba.core.event import install_recorder
from timing import VERY_SLOW, least_time, timed

# Whatever the peer prints, also from C, goes to standard error.
answers = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

for line in sys.stdin:
    module, function, arguments = json.loads(line)
    job = partial(getattr(importlib.import_module(module), function), **arguments)
    with install_recorder("numba:compiler_lock") as compiled:
        result, seconds = timed(job)
    if compiled.buffer or seconds < VERY_SLOW:  # a slow call that compiled nothing was warm
        seconds = least_time(job, so_far=[seconds])
    answer = json.dumps([result, seconds], default=lambda array: array.tolist())
    print(answer, file=answers, flush=True)
