#include <iostream>
#include <string>
#include <vector>

struct Miner {
    std::vector<std::string> map;
    std::string backpack, inventory;
    int selected = 0;
    bool has_coin = false, game_over = false;

    void dig() {
        std::string& row = map[selected];
        auto column = row.find_first_not_of('_');
        if (game_over || column == std::string::npos) return;
        char object = row[column];
        row[column] = '_';
        switch (object) {
        case 'D': case 'G': backpack += object; break;
        case 'S': case 'X': inventory += object; break;
        case 'C': has_coin = true; break;
        case 'V': std::cout << "Game Over!\n"; game_over = true; break;
        case 'P':
            if (has_coin) std::cout << "Ding!\n";
            else std::erase(backpack, 'G');
            has_coin = false;
        }
    }

    void use() {
        if (inventory.empty()) return;
        char tool = inventory.back();
        inventory.pop_back();
        if (tool == 'S') {
            dig();
            dig();
        } else {
            for (std::size_t row = 0; row < map.size(); row++) map[row] += row % 2 ? 'G' : 'D';
        }
    }
};

int main() {
    int columns, rows, actions;
    std::cin >> columns >> rows >> actions;
    Miner miner;
    miner.map.assign(rows, std::string(columns, '_'));
    for (std::string& row : miner.map)
        for (char& symbol : row) std::cin >> symbol;

    std::string word;
    while (actions-- > 0 && !miner.game_over && std::cin >> word) {
        if (word == "USE") {
            miner.use();
        } else if (int row; std::cin >> row && row >= 0 && row < rows) {
            miner.selected = row;
            miner.dig();
        }
    }

    std::cout << "Backpack:";
    for (char symbol : miner.backpack) std::cout << ' ' << symbol;
    std::cout << "\nInventory:";
    for (char symbol : miner.inventory) std::cout << ' ' << symbol;
    std::cout << "\nMap:\n";
    for (const std::string& row : miner.map) {
        for (char symbol : row) std::cout << symbol << ' ';
        std::cout << '\n';
    }
}
