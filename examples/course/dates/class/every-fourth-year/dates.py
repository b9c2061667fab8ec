def days_in(year, month):
    february = 29 if year % 4 == 0 else 28
    return [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1]
