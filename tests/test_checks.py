import numpy as np
import pytest

import rotordyn as rd
from rotordyn._checks import count, finite, finite_array


def test_a_message_quotes_only_the_start_of_a_long_value():
    with pytest.raises(TypeError, match=r"^fs must be a number, got \[0, 1, 2.{60,80}\.\.\.$"):
        finite("fs", list(range(1000)))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([[1, 2], [3]], "x must have rows of equal length"),
        (("5 mm", "6 mm"), "x must hold real numbers, got .'5 mm'"),
        (np.ones(3, complex), "got complex128 values"),
        ([1, np.nan], "x holds NaN"),
        (np.array([1, np.inf, 2])[::-1], "x holds NaN or infinite"),
    ],
)
def test_a_bad_array_is_refused_by_name(values, message):
    with pytest.raises((TypeError, ValueError), match=message):
        finite_array("x", values)


def test_an_array_of_no_dimensions_is_a_number():
    assert finite("rpm", np.array(1000)) == count("n_modes", np.array(1000)) == 1000


def test_large_finite_values_pass_although_their_squares_overflow():
    assert finite_array("x", [1e200, -1e200])[0] == 1e200


def test_a_repr_stays_short_with_many_channels_and_labels():
    text = repr(rd.Dataset(np.ones((20, 30, 64)), ["normal"] * 20, fs=100))
    assert "y=<20 str>" in text
    assert "channels=<30 str>" in text
