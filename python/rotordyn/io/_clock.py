"""Times of day, read as arrays of bytes: a date parser is several times slower."""

import numpy as np

from rotordyn._checks import Array

STAMP = "S40"


def clock_seconds(stamps: Array) -> Array:
    """Seconds from the first whole second of stamps that hold "h:mm:ss.fff", across midnight."""
    stamps = np.ascontiguousarray(stamps, STAMP)
    characters = stamps.view(np.uint8).reshape(len(stamps), -1)
    place = max(stamps[0].find(b":"), 0)
    if 2 <= place <= 24 and (characters[:, place] == ord(":")).all():
        colon, fields = np.array(place), characters[:, place - 2 : place + 16]
    else:
        colon = np.strings.find(stamps, b":")
        fields = np.take_along_axis(
            np.pad(characters, [(0, 0), (3, 16)]), colon[:, None] + np.arange(1, 19), 1
        )
    digits = np.subtract(fields.T, np.uint8(ord("0")), order="C")
    digits[0, digits[0] > 9] = 0
    whole = np.einsum("i,ij", np.array([36000, 3600, 0, 600, 60, 0, 10, 1], np.int32), digits[:8])
    valid = (colon > 0) & (digits[[1, 3, 4, 6, 7]] <= 9).all(axis=0)
    seconds = np.where(valid, (whole - whole[valid.argmax()]) % 86400, np.nan)
    running = (fields[:, 8] == ord(".")) | (fields[:, 8] == ord(","))
    for place, digit in enumerate(digits[9:], start=1):
        running &= digit <= 9
        if not running.any():
            break
        seconds += 10.0**-place * (digit * running)
    return seconds
