//! Plays a [`MinerGame`] in time proportional to its input and output.

use std::collections::VecDeque;
use std::iter::repeat_n;
use std::mem;
use std::ops::{ControlFlow, Range};

use super::game::{Action, EMPTY_SYMBOL, MapCell, MinerGame, Object};

pub fn play(game: &MinerGame) -> Vec<u8> {
    let mut miner = Miner::new(game);
    let flow = game.actions.iter().try_for_each(|&action| miner.act(action));
    if flow.is_break() {
        miner.output.extend(b"Game Over!\n");
    }
    miner.finish()
}

/// The cells that one action dug or passed over. They may lie in a column that a button added.
pub struct DugCells {
    pub row: usize,
    pub columns: Range<usize>,
}

/// The cells that each action dug, up to the action that ends the game.
pub fn dug_cells(game: &MinerGame) -> Vec<DugCells> {
    let mut miner = Miner::new(game);
    let mut reached = vec![0; game.rows.len()];
    let mut dug_cells = Vec::new();
    for &action in &game.actions {
        let flow = miner.act(action);
        let row = miner.selected_row;
        let end = miner.map.columns - miner.map.rows[row].len();
        dug_cells.push(DugCells { row, columns: mem::replace(&mut reached[row], end)..end });
        if flow.is_break() {
            break;
        }
    }
    dug_cells
}

/// What the miner holds after the first `actions` actions: the coin, if any, then the inventory.
pub fn held_after(game: &MinerGame, actions: usize) -> Vec<Object> {
    let mut miner = Miner::new(game);
    let _flow = game.actions[..actions].iter().try_for_each(|&action| miner.act(action));
    let tools = miner.inventory.into_iter().map(Object::from);
    miner.has_coin.then_some(Object::Coin).into_iter().chain(tools).collect()
}

/// What a button adds to a row.
pub fn wall(row: usize) -> Object {
    [Object::Diamond, Object::Gold][row % 2]
}

struct GameOver;

struct Miner {
    map: Map,
    backpack: Backpack,
    inventory: Vec<InventoryItem>,
    has_coin: bool,
    /// Its first value is never used: a shovel comes only from a dig, which selects a row.
    selected_row: usize,
    output: Vec<u8>,
}

impl Miner {
    fn new(game: &MinerGame) -> Self {
        Self {
            map: Map {
                columns: game.columns,
                rows: game.rows.iter().cloned().map(VecDeque::from).collect(),
            },
            backpack: Backpack::default(),
            inventory: Vec::new(),
            has_coin: false,
            selected_row: 0,
            output: Vec::new(),
        }
    }

    fn act(&mut self, action: Action) -> ControlFlow<GameOver> {
        match action {
            Action::Dig { row } => {
                if let Some(row) = self.map.row_index(row) {
                    self.selected_row = row;
                    self.dig()?;
                }
            }
            Action::Use => match self.inventory.pop() {
                Some(InventoryItem::Shovel) => {
                    self.dig()?;
                    self.dig()?;
                }
                Some(InventoryItem::Button) => self.map.add_column(),
                None => {}
            },
        }
        ControlFlow::Continue(())
    }

    fn dig(&mut self) -> ControlFlow<GameOver> {
        match self.map.take_leftmost(self.selected_row) {
            Some(treasure @ (Object::Diamond | Object::Gold)) => self.backpack.push(treasure),
            Some(Object::Shovel) => self.inventory.push(InventoryItem::Shovel),
            Some(Object::Button) => self.inventory.push(InventoryItem::Button),
            Some(Object::Coin) => self.has_coin = true,
            Some(Object::Pig) => self.meet_pig(),
            Some(Object::Virus) => return ControlFlow::Break(GameOver),
            None => {}
        }
        ControlFlow::Continue(())
    }

    fn meet_pig(&mut self) {
        if mem::take(&mut self.has_coin) {
            self.output.extend(b"Ding!\n");
        } else {
            self.backpack.lose_gold();
        }
    }

    fn finish(mut self) -> Vec<u8> {
        let tools = self.inventory.into_iter().map(Object::from);
        print_list(&mut self.output, "Backpack:", self.backpack.objects);
        print_list(&mut self.output, "Inventory:", tools);
        self.map.print(&mut self.output);
        self.output
    }
}

fn print_list(output: &mut Vec<u8>, label: &str, objects: impl IntoIterator<Item = Object>) {
    output.extend(label.as_bytes());
    output.extend(objects.into_iter().flat_map(|object| [b' ', object.symbol()]));
    output.push(b'\n');
}

enum InventoryItem {
    Shovel,
    Button,
}

impl From<InventoryItem> for Object {
    fn from(tool: InventoryItem) -> Self {
        match tool {
            InventoryItem::Shovel => Self::Shovel,
            InventoryItem::Button => Self::Button,
        }
    }
}

#[derive(Default)]
struct Backpack {
    objects: Vec<Object>,
    /// The first `searched` objects hold no gold, since a pig took it. Later pigs skip them.
    searched: usize,
}

impl Backpack {
    fn push(&mut self, treasure: Object) {
        self.objects.push(treasure);
    }

    fn lose_gold(&mut self) {
        let mut recent = self.objects.split_off(self.searched);
        recent.retain(|&object| object != Object::Gold);
        self.objects.append(&mut recent);
        self.searched = self.objects.len();
    }
}

struct Map {
    columns: usize,
    /// The right-hand part of each row, which digging has not reached. The rest is empty.
    rows: Vec<VecDeque<MapCell>>,
}

impl Map {
    fn row_index(&self, row: i32) -> Option<usize> {
        usize::try_from(row).ok().filter(|&row| row < self.rows.len())
    }

    fn take_leftmost(&mut self, row: usize) -> Option<Object> {
        while let Some(cell) = self.rows[row].pop_front() {
            if cell.is_some() {
                return cell;
            }
        }
        None
    }

    fn add_column(&mut self) {
        self.columns += 1;
        for (index, row) in self.rows.iter_mut().enumerate() {
            row.push_back(Some(wall(index)));
        }
    }

    fn print(&self, output: &mut Vec<u8>) {
        output.extend(b"Map:\n");
        for row in &self.rows {
            let dug = repeat_n(&None, self.columns - row.len());
            for cell in dug.chain(row) {
                output.extend([cell.map_or(EMPTY_SYMBOL, Object::symbol), b' ']);
            }
            output.push(b'\n');
        }
    }
}
