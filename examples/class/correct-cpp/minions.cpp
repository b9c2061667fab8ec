#include <iostream>
#include <string>
#include <utility>
#include <vector>

// Rows and columns count from 1, inside a border that is never awake.
using Grid = std::vector<std::string>;

static Grid step(const Grid& grid, int rows, int columns) {
    Grid next = grid;
    for (int x = 1; x <= rows; x++) {
        auto awake_in = [&](int y) {
            return (grid[x - 1][y] == '1') + (grid[x][y] == '1') + (grid[x + 1][y] == '1');
        };
        for (int y = 1; y <= columns; y++) {
            if (grid[x][y] == 'X') continue;
            bool awake = grid[x][y] == '1';
            int neighbours = awake_in(y - 1) + awake_in(y) + awake_in(y + 1) - awake;
            next[x][y] = neighbours == 3 || (neighbours == 2 && awake) ? '1' : '0';
        }
    }
    return next;
}

int main() {
    int games;
    std::cin >> games;
    while (games-- > 0) {
        int rows, columns, minutes, count;
        std::cin >> rows >> columns >> minutes >> count;
        Grid grid(rows + 2, std::string(columns + 2, '0'));
        for (int x = 1; x <= rows; x++)
            for (int y = 1; y <= columns; y++) std::cin >> grid[x][y];
        std::vector<std::vector<std::pair<int, int>>> leavers(minutes + 1);
        while (count-- > 0) {
            int minute, x, y;
            std::cin >> minute >> x >> y;
            leavers[minute].emplace_back(x, y);
        }
        for (int minute = 1; minute <= minutes; minute++) {
            grid = step(grid, rows, columns);
            for (auto [x, y] : leavers[minute]) grid[x][y] = 'X';
        }
        for (int x = 1; x <= rows; x++) std::cout << grid[x].substr(1, columns) << '\n';
    }
}
