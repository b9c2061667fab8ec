// Removes a leaver at the start of its minute, not at the end.
#include <stdio.h>
#include <string.h>

static char grid[52][52], before[52][52];
static int rows, columns, when[2500], x[2500], y[2500];

static void step(void) {
    memcpy(before, grid, sizeof grid);
    for (int r = 1; r <= rows; r++)
        for (int c = 1; c <= columns; c++) {
            if (grid[r][c] == 'X') continue;
            int awake = before[r][c] == '1', around = -awake;
            for (int i = r - 1; i <= r + 1; i++)
                around += (before[i][c - 1] == '1') + (before[i][c] == '1') + (before[i][c + 1] == '1');
            grid[r][c] = around == 3 || (around == 2 && awake) ? '1' : '0';
        }
}

int main(void) {
    int games, minutes, leavers;
    if (scanf("%d", &games) != 1) return 1;
    while (games-- && scanf("%d %d %d %d", &rows, &columns, &minutes, &leavers) == 4) {
        memset(grid, 0, sizeof grid);
        for (int r = 1; r <= rows; r++)
            if (scanf("%50s", &grid[r][1]) != 1) return 1;
        for (int i = 0; i < leavers; i++)
            if (scanf("%d %d %d", &when[i], &x[i], &y[i]) != 3) return 1;
        for (int minute = 1; minute <= minutes; minute++) {
            for (int i = 0; i < leavers; i++)
                if (when[i] == minute) grid[x[i]][y[i]] = 'X';
            step();
        }
        for (int r = 1; r <= rows; r++) puts(&grid[r][1]);
    }
}
