// Prints spaces only between the symbols of a map row.
#include <stdio.h>

static char map[1000][2000], backpack[200000], inventory[200000];
static int columns, rows, treasures, tools, coin, over;

static void meet_pig(void) {
    if (coin) {
        coin = 0;
        puts("Ding!");
        return;
    }
    int kept = 0;
    for (int i = 0; i < treasures; i++)
        if (backpack[i] != 'G') backpack[kept++] = backpack[i];
    treasures = kept;
}

static void dig(int row) {
    int column = 0;
    while (column < columns && map[row][column] == '_') column++;
    if (over || column == columns) return;
    char object = map[row][column];
    map[row][column] = '_';
    if (object == 'D' || object == 'G') backpack[treasures++] = object;
    if (object == 'S' || object == 'X') inventory[tools++] = object;
    if (object == 'C') coin = 1;
    if (object == 'P') meet_pig();
    if (object == 'V') over = 1;
}

static void use(int selected) {
    if (tools == 0) return;
    if (inventory[--tools] == 'S') {
        dig(selected);
        dig(selected);
    } else {
        for (int r = 0; r < rows; r++) map[r][columns] = r % 2 ? 'G' : 'D';
        columns++;
    }
}

int main(void) {
    int actions, row, selected = 0;
    char word[4];
    if (scanf("%d %d %d", &columns, &rows, &actions) != 3) return 1;
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < columns; c++)
            if (scanf(" %c", &map[r][c]) != 1) return 1;
    while (actions-- && !over && scanf("%3s", word) == 1) {
        if (word[0] == 'U') use(selected);
        else if (scanf("%d", &row) == 1 && row >= 0 && row < rows) dig(selected = row);
    }
    if (over) puts("Game Over!");
    printf("Backpack:");
    for (int i = 0; i < treasures; i++) printf(" %c", backpack[i]);
    printf("\nInventory:");
    for (int i = 0; i < tools; i++) printf(" %c", inventory[i]);
    puts("\nMap:");
    for (int r = 0; r < rows; r++) {
        for (int c = 0; c < columns; c++) printf(c ? " %c" : "%c", map[r][c]);
        putchar('\n');
    }
}
