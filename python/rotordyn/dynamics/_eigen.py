"""The eigenvalues and eigenvectors of a state matrix, in a way that Ctrl-C can stop."""

from concurrent.futures import ThreadPoolExecutor, wait

import numpy as np

from rotordyn._checks import Array
from rotordyn._parallel import checkpoint

#: LAPACK cannot be interrupted, and takes over a tenth of a second above this size.
_QUICK_SIZE = 300


def eig(matrix: Array) -> tuple[Array, Array]:
    """As NumPy's, but always complex. A large solve is left to finish alone if it is stopped."""
    checkpoint()
    if len(matrix) <= _QUICK_SIZE:
        values, vectors = np.linalg.eig(matrix)
    else:
        pool = ThreadPoolExecutor(1)
        job = pool.submit(np.linalg.eig, matrix)
        pool.shutdown(wait=False)
        while not wait([job], timeout=0.05).done:
            checkpoint()
        values, vectors = job.result()
    return np.asarray(values, complex), np.asarray(vectors, complex)
