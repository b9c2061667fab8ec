def play():
    rows, columns, minutes, count = map(int, input().split())
    # The grid is one big integer. A spare bit after each row keeps rows from touching.
    width = columns + 1
    awake = int("".join(input() + "0" for _ in range(rows))[::-1], 2)
    present = int(("0" + "1" * columns) * rows, 2)
    leavers = [0] * (minutes + 1)
    for _ in range(count):
        minute, x, y = map(int, input().split())
        leavers[minute] |= 1 << ((x - 1) * width + y - 1)

    for minute in range(1, minutes + 1):
        ones = twos = crowded = 0
        for shift in (1, width - 1, width, width + 1):
            for neighbour in (awake << shift, awake >> shift):
                carry = ones & neighbour
                crowded |= twos & carry
                twos ^= carry
                ones ^= neighbour
        present &= ~leavers[minute]
        awake = twos & ~crowded & (ones | awake) & present

    for start in range(0, rows * width, width):
        cells = range(start, start + columns)
        print("".join(str(awake >> i & 1) if present >> i & 1 else "X" for i in cells))


for _ in range(int(input())):
    play()
