import calendar


def days_in(year: int, month: int) -> int:
    return calendar.monthrange(year, month)[1]
