from dates import days_in


def test_millennium():
    assert days_in(2000, 2) == 29
