//! Matches patterns against the names of cases, for `--case` and for `cases."PATTERN"` tables.

use globset::Glob;

/// The indices of the names that the pattern picks.
///
/// A case's full name picks only that case, which rerun commands rely on. Any other pattern is
/// also tried on the parts before and after each `/`, so `secret` picks `secret/big`.
pub fn matching(pattern: &str, names: &[&str]) -> Vec<usize> {
    if let Some(exact) = names.iter().position(|name| *name == pattern) {
        return vec![exact];
    }
    let Ok(glob) = Glob::new(pattern.trim_end_matches('/')) else { return Vec::new() };
    let glob = glob.compile_matcher();
    let is_match = |name: &str| {
        let parts = name.match_indices('/').flat_map(|(at, _)| [&name[..at], &name[at + 1..]]);
        parts.chain([name]).any(|part| glob.is_match(part))
    };
    (0..names.len()).filter(|&index| is_match(names[index])).collect()
}
