"""Time-frequency pictures of waveforms, as the RGB images that a network takes."""

from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from rotordyn._checks import Array, choice, count, output_size, positive
from rotordyn._parallel import Progress, progress_bar, run_tasks
from rotordyn.learn._image_checks import MAX_SIDE
from rotordyn.learn._pictures import Grid, magnitudes
from rotordyn.learn._waveforms import check_channels, read_waveforms
from rotordyn.signal._batch import check_samples

METHODS = ("stft", "cwt", "gst", "wvd", "momssct")
LEVELS = 1024
BATCH_CELLS = 2**18
MIN_CYCLES = 2
MAX_RECORD = 2**25  # samples, in all its channels
MAX_IMAGE_BYTES = 2**33
#: The share of training pictures that may saturate, so that one glitch does not darken the rest.
SATURATED = 0.01


class TimeFrequencyImage(TransformerMixin, BaseEstimator):
    """Turn waveforms into RGB images, (records, 3, height, width) in [0, 1].

    X is (records, samples) or (records, channels, samples). Time runs to the right and frequency
    upwards, evenly from 0 to ``f_max``. Channels are bands of one image, the first on top. Each
    record's mean is removed. Magnitude is linear in colour, on a scale that is learnt in ``fit``
    and shared by all records, so that a stronger vibration gives a hotter picture.

    Parameters
    ----------
    fs : float
        Sampling rate in Hz.
    method : {"stft", "cwt", "gst", "wvd", "momssct"}, default "stft"
        The transform of `rotordyn.signal`.
    f_max : float, optional
        The top of the picture in Hz; half of ``fs`` by default. About 7.5 times the shaft's
        frequency suits rotor faults.
    size : int or (int, int), default 112
        The side, or the height and width, in pixels.
    window_length : int, optional
        In samples: the Hann window of "stft", or three standard deviations of the Gaussian one of
        "momssct". By default it follows from the record's length, ``f_max`` and ``size``. The
        other methods do not use it.
    n_jobs : int, optional
        Threads; -1 uses every core.
    progress : bool or "auto", default "auto"
        Show a progress bar; "auto" does so on a terminal or in a notebook.

    Attributes
    ----------
    scale_ : ndarray, (channels,)
        The magnitude that takes the last colour: the 99th percentile of the training pictures'
        peaks. Each channel has its own, because units may differ.
    n_samples_ : int
        The length of the training records, which later ones must have too.
    """

    def __init__(
        self,
        fs: float,
        method: Literal["stft", "cwt", "gst", "wvd", "momssct"] = "stft",
        *,
        f_max: float | None = None,
        size: int | tuple[int, int] = 112,
        window_length: int | None = None,
        n_jobs: int | None = None,
        progress: Progress = "auto",
    ) -> None:
        self.fs = fs
        self.method = method
        self.f_max = f_max
        self.size = size
        self.window_length = window_length
        self.n_jobs = n_jobs
        self.progress = progress

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn the colour scale."""
        signals, _ = read_waveforms(X)
        peaks = [part.max(axis=(2, 3)) for _, part in self._magnitudes(signals)]
        self._learn(signals, np.concatenate(peaks))
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Return the images, in float32."""
        check_is_fitted(self)
        signals, _ = read_waveforms(X)
        check_channels(signals, len(self.scale_))
        if signals.shape[-1] != self.n_samples_:
            raise ValueError(
                f"X has records of {signals.shape[-1]} samples; cut them to the {self.n_samples_} "
                "seen in fit, or their pictures would not be comparable"
            )
        images = self._blank_images(len(signals))
        for rows, part in self._magnitudes(signals):
            self._paint(part, images[rows])
        return images

    def fit_transform(self, X: ArrayLike, y: object = None) -> Array:
        """Learn the colour scale and return the images, transforming each record once."""
        signals, _ = read_waveforms(X)
        images = self._blank_images(len(signals))
        parts = list(self._magnitudes(signals))
        self._learn(signals, np.concatenate([part.max(axis=(2, 3)) for _, part in parts]))
        while parts:
            rows, part = parts.pop()
            self._paint(part, images[rows])
        return images

    def _learn(self, signals: Array, peaks: Array) -> None:
        scale = np.quantile(peaks, 1 - SATURATED, axis=0, method="higher")
        self.scale_ = np.maximum(scale, np.finfo(np.float32).tiny)
        self.n_samples_ = signals.shape[-1]

    def _shape(self) -> tuple[int, int]:
        sides = np.array(self.size, dtype=object)
        if sides.shape not in ((), (2,)):
            raise ValueError(f"size must be a number of pixels or (height, width), got {self.size}")
        height, width = (count("size", side) for side in np.broadcast_to(sides, 2))
        if max(height, width) > MAX_SIDE:
            raise ValueError(f"size must be at most {MAX_SIDE} pixels, got {self.size}")
        return height, width

    def _blank_images(self, n: int) -> Array:
        height, width = self._shape()
        remedy = "lower size, or transform fewer records at a time"
        output_size(12 * n * height * width, remedy, limit=MAX_IMAGE_BYTES)
        return np.zeros((n, 3, height, width), np.float32)

    def _magnitudes(self, signals: Array) -> Iterator[tuple[slice, Array]]:
        """Yield batches of records with their pictures, (records, channels, rows, columns)."""
        (n, channels, samples), (height, width) = signals.shape, self._shape()
        fs, method = positive("fs", self.fs), choice("method", self.method, METHODS)
        check_samples(channels * samples, MAX_RECORD, "X")
        f_max = fs / 2 if self.f_max is None else positive("f_max", self.f_max)
        if not MIN_CYCLES * fs / samples <= f_max <= fs / 2:
            raise ValueError(
                f"f_max must lie from {MIN_CYCLES * fs / samples:g} Hz ({MIN_CYCLES} cycles in "
                f"{samples} samples) to the Nyquist frequency, {fs / 2:g} Hz; got {f_max:g}"
            )
        if channels > height:
            raise ValueError(
                f"size gives {height} rows for {channels} channels; raise it, and check that X "
                "is (records, channels, samples)"
            )
        window = self.window_length
        if window is not None and count("window_length", window, minimum=4) > samples:
            raise ValueError(f"window_length must not exceed the {samples} samples, got {window}")
        grid = Grid(f_max, height // channels, width)

        size = max(1, BATCH_CELLS // max(channels * samples, height * width))
        batches = list(gen_batches(n, size))
        parts = run_tasks(
            lambda rows: magnitudes(signals[rows], fs, method, grid, window), batches, self.n_jobs
        )
        with progress_bar(self.progress, n, "record") as advance:
            for part, rows in zip(parts, batches, strict=True):
                yield rows, part
                advance(len(part))

    def _paint(self, pictures: Array, images: Array) -> None:
        """Colour the bands of ``images``. Rows left over below the last band read as zero."""
        scale = self.scale_[:, None, None]
        shares = np.minimum(pictures[:, :, ::-1], scale) / scale
        levels = (shares * (LEVELS - 1) + 0.5).astype(np.intp)
        levels = levels.reshape(len(images), -1, images.shape[-1])
        levels = np.pad(levels, [(0, 0), (0, images.shape[2] - levels.shape[1]), (0, 0)])
        for colour, table in enumerate(_jet()):
            images[:, colour] = table.take(levels)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


@cache
def _jet() -> Array:
    """Red, green and blue at each level."""
    from matplotlib import colormaps

    colours = colormaps["jet"].resampled(LEVELS)(np.arange(LEVELS))
    return np.ascontiguousarray(colours[:, :3].T, np.float32)
