"""Prints the fewest coins that make up an amount of cents."""

cents = -1
while cents < 0:
    cents = int(input("Change owed: "))
coins = 0
for coin in (25, 10, 5, 1):
    count, cents = divmod(cents, coin)
    coins += count
print(coins)
