#include <stdio.h>
#include <string.h>

/* Rows and columns count from 1, inside a border that is never awake. */
static char grid[52][52];
static int leaves_at[52][52];
static int rows, columns;

static void step(int minute) {
    char awake[52][52];
    for (int x = 0; x < 52; x++)
        for (int y = 0; y < 52; y++) awake[x][y] = grid[x][y] == '1';
    for (int x = 1; x <= rows; x++)
        for (int y = 1; y <= columns; y++) {
            int neighbours = awake[x - 1][y - 1] + awake[x - 1][y] + awake[x - 1][y + 1]
                           + awake[x][y - 1] + awake[x][y + 1]
                           + awake[x + 1][y - 1] + awake[x + 1][y] + awake[x + 1][y + 1];
            if (leaves_at[x][y] != 0 && leaves_at[x][y] <= minute) grid[x][y] = 'X';
            else grid[x][y] = neighbours == 3 || (neighbours == 2 && awake[x][y]) ? '1' : '0';
        }
}

int main(void) {
    int games;
    if (scanf("%d", &games) != 1) return 1;
    while (games-- > 0) {
        int minutes, leavers;
        if (scanf("%d %d %d %d", &rows, &columns, &minutes, &leavers) != 4) return 1;
        memset(grid, 0, sizeof grid);
        memset(leaves_at, 0, sizeof leaves_at);
        for (int x = 1; x <= rows; x++)
            if (scanf("%50s", &grid[x][1]) != 1) return 1;
        while (leavers-- > 0) {
            int minute, x, y;
            if (scanf("%d %d %d", &minute, &x, &y) != 3) return 1;
            /* The fault: the last minute is a valid one too, so this should be <=. */
            if (minute < minutes) leaves_at[x][y] = minute;
        }
        for (int minute = 1; minute <= minutes; minute++) step(minute);
        for (int x = 1; x <= rows; x++) puts(&grid[x][1]);
    }
    return 0;
}
