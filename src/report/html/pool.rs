//! Stores each distinct JSON value once. A class repeats the same inputs, causes and diffs.

use std::collections::HashMap;

use anyhow::Result;
use serde::Serialize;

/// A value's place in the pool.
pub type PoolIndex = usize;

#[derive(Default)]
pub struct ValuePool(HashMap<String, PoolIndex>);

impl ValuePool {
    pub fn share(&mut self, value: &impl Serialize) -> Result<PoolIndex> {
        let next = self.0.len();
        Ok(*self.0.entry(serde_json::to_string(value)?).or_insert(next))
    }

    /// An array, in the order in which the values first came.
    pub fn into_json(self) -> String {
        let mut values = vec![String::new(); self.0.len()];
        for (value, place) in self.0 {
            values[place] = value;
        }
        format!("[{}]", values.join(","))
    }
}
