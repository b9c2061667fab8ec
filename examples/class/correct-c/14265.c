#include <stdbool.h>
#include <stdio.h>

/* Each of up to 1000 buttons adds a column, and a shovel digs two objects. */
static char map[1000][2000], backpack[200001], inventory[200001];
static int next_column[1000];
static int columns, rows, treasures, tools;
static bool has_coin, game_over;

static void lose_gold(void) {
    int kept = 0;
    for (int i = 0; i < treasures; i++)
        if (backpack[i] != 'G') backpack[kept++] = backpack[i];
    treasures = kept;
}

static void dig(int row) {
    char object = '_';
    while (!game_over && object == '_' && next_column[row] < columns) {
        object = map[row][next_column[row]];
        map[row][next_column[row]++] = '_';
    }
    switch (object) {
    case 'D': case 'G': backpack[treasures++] = object; break;
    case 'S': case 'X': inventory[tools++] = object; break;
    case 'C': has_coin = true; break;
    case 'V': puts("Game Over!"); game_over = true; break;
    case 'P':
        if (has_coin) puts("Ding!");
        else lose_gold();
        has_coin = false;
    }
}

int main(void) {
    int actions, selected = 0;
    if (scanf("%d %d %d", &columns, &rows, &actions) != 3) return 1;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            if (scanf(" %c", &map[row][column]) != 1) return 1;

    char word[4];
    while (actions-- > 0 && !game_over && scanf("%3s", word) == 1) {
        if (word[0] == 'D') {
            int row;
            if (scanf("%d", &row) != 1) return 1;
            if (row < 0 || row >= rows) continue;
            selected = row;
            dig(selected);
        } else if (tools > 0) {
            if (inventory[--tools] == 'S') {
                dig(selected);
                dig(selected);
            } else {
                for (int row = 0; row < rows; row++) map[row][columns] = row % 2 ? 'G' : 'D';
                columns++;
            }
        }
    }

    printf("Backpack:");
    for (int i = 0; i < treasures; i++) printf(" %c", backpack[i]);
    printf("\nInventory:");
    for (int i = 0; i < tools; i++) printf(" %c", inventory[i]);
    printf("\nMap:\n");
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) printf("%c ", map[row][column]);
        putchar('\n');
    }
    return 0;
}
