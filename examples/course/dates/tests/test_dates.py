import pytest
from dates import days_in


def test_january():
    assert days_in(2023, 1) == 31


def test_century():
    """A century is a leap year only every 400 years"""
    assert days_in(1900, 2) == 28


def test_no_such_month():
    with pytest.raises(ValueError):
        days_in(2023, 13)
