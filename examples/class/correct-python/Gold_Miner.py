columns, rows, actions = map(int, input().split())
mine = ["".join(input().split()) for _ in range(rows)]
backpack, inventory = "", []
selected = 0
has_coin = game_over = False

for _ in range(actions):
    action = input().split()
    digs = 0
    if action[0] == "DIG":
        if 0 <= int(action[1]) < rows:
            selected, digs = int(action[1]), 1
    elif inventory:
        if inventory.pop() == "S":
            digs = 2
        else:
            mine = [row + "DG"[index % 2] for index, row in enumerate(mine)]
            columns += 1

    for _ in range(digs):
        rest = mine[selected].lstrip("_")
        found, mine[selected] = rest[:1], rest[1:]
        if found in ("D", "G"):
            backpack += found
        elif found in ("S", "X"):
            inventory.append(found)
        elif found == "C":
            has_coin = True
        elif found == "P" and has_coin:
            print("Ding!")
            has_coin = False
        elif found == "P":
            backpack = backpack.replace("G", "")
        elif found == "V":
            game_over = True
            break
    if game_over:
        print("Game Over!")
        break

print("Backpack:", *backpack)
print("Inventory:", *inventory)
print("Map:")
for row in mine:
    print(" ".join(row.rjust(columns, "_")) + " ")
