//! Reads a tar, after it has been decompressed.

use std::io::{self, Read};

use super::entry::{EntryContent, MAX_LINK_BYTES, MAX_STREAM_BYTES, Visitor, stream_too_large};

pub fn visit(reader: &mut dyn Read, visitor: &mut Visitor<'_>) -> io::Result<()> {
    let mut archive = tar::Archive::new(reader.take(MAX_STREAM_BYTES));
    // Long names are read here, as the crate would load one of any length into memory.
    let mut long_name = None;
    let lossy = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    for entry in archive.entries()?.raw(true) {
        let mut entry = entry?;
        let kind = entry.header().entry_type();
        if kind.is_gnu_longname() || kind.is_pax_local_extensions() {
            let mut bytes = Vec::new();
            entry.take(16 * MAX_LINK_BYTES).read_to_end(&mut bytes)?;
            let name = if kind.is_gnu_longname() {
                bytes.split(|&byte| byte == 0).next()
            } else {
                let mut fields = tar::PaxExtensions::new(&bytes).flatten();
                fields.find(|field| field.key_bytes() == b"path").map(|field| field.value_bytes())
            };
            long_name = name.map(lossy).or(long_name);
            continue;
        }
        if kind.is_pax_global_extensions() || kind.is_gnu_longlink() {
            continue;
        }
        let mut name = long_name.take().unwrap_or_else(|| lossy(&entry.path_bytes()));
        let content = if kind.is_dir() {
            name = format!("{}/", name.trim_end_matches('/'));
            EntryContent::Folder
        } else if kind.is_file() {
            EntryContent::File(&mut entry)
        } else if kind.is_symlink() {
            EntryContent::Link(lossy(&entry.link_name_bytes().unwrap_or_default()))
        } else {
            EntryContent::Unreadable("is not an ordinary file".to_owned())
        };
        visitor(&name, content)?;
    }
    // Only the end of a compressed stream holds its checksum.
    let mut rest = archive.into_inner();
    io::copy(&mut rest, &mut io::sink())?;
    if rest.limit() == 0 { Err(stream_too_large()) } else { Ok(()) }
}
