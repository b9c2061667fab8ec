cents = int(input("Amount: "))
print(cents // 25 + cents % 25 // 10 + cents % 25 % 10 // 5 + cents % 5)
