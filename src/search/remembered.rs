//! Keeps what the setter's programs said, since a whole class is tried on the same inputs.

use std::collections::HashMap;

use parking_lot::Mutex;

/// Beyond this, the programs merely run again.
const MAX_BYTES: usize = 32 << 20;
const BYTES_PER_ENTRY: usize = 128;

#[derive(Default)]
pub struct Remembered(Mutex<(HashMap<String, Vec<u8>>, usize)>);

impl Remembered {
    /// A failure is not kept.
    pub fn get_or<E>(
        &self,
        key: &str,
        run: impl FnOnce() -> Result<Vec<u8>, E>,
    ) -> Result<Vec<u8>, E> {
        if let Some(known) = self.0.lock().0.get(key) {
            return Ok(known.clone());
        }
        let bytes = run()?;
        let (known, used) = &mut *self.0.lock();
        if *used + bytes.len() < MAX_BYTES {
            *used += bytes.len() + BYTES_PER_ENTRY;
            known.insert(key.to_owned(), bytes.clone());
        }
        Ok(bytes)
    }
}
