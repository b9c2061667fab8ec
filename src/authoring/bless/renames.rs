//! Tells a file that a program has renamed from one that it no longer writes.

use crate::judge::{CapturedOutput, OutputKind};

pub fn is_new_file(output: &CapturedOutput) -> bool {
    matches!(output.kind, OutputKind::File(_)) && !output.is_judged()
}

/// Whether a new file has the name, the ending or the bytes of an expected one that is gone.
pub fn is_successor(new: &CapturedOutput, gone: &CapturedOutput) -> bool {
    let (OutputKind::File(name), OutputKind::File(old_name)) = (&new.kind, &gone.kind) else {
        return false;
    };
    let has_same_bytes = || {
        let (actual, expected) = (new.outputs.actual(), gone.outputs.expected());
        actual.len() == expected.len() && actual.to_vec().ok() == expected.to_vec().ok()
    };
    is_new_file(new)
        && !gone.exists
        && (name.file_name() == old_name.file_name()
            || (name.extension().is_some() && name.extension() == old_name.extension())
            || has_same_bytes())
}
