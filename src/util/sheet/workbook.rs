//! Turns the first sheet of a workbook (.xlsx, .xls or .ods) into CSV.

use std::io::Cursor;

use anyhow::{Context, Result};
use calamine::{Data, Reader};

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xD0\xCF\x11\xE0")
}

/// Comma-separated UTF-8, with a record for each row from the sheet's first.
pub fn to_csv(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes))?;
    let sheet = workbook.worksheet_range_at(0).context("it has no sheet")??;
    let mut writer = csv::Writer::from_writer(Vec::new());
    for _ in 0..sheet.start().map_or(0, |(row, _)| row) {
        writer.write_record(vec![""; sheet.width()])?;
    }
    for row in sheet.rows() {
        writer.write_record(row.iter().map(text_of))?;
    }
    Ok(writer.into_inner()?)
}

fn text_of(cell: &Data) -> String {
    match cell {
        Data::DateTime(time) if time.is_datetime() => match time.to_ymd_hms_milli() {
            (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, second, _) => {
                format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
            }
        },
        // With just three decimals, it could be taken for thousands.
        Data::Float(number) if format!("{number:.3}") == number.to_string() => format!("{number}0"),
        _ => cell.to_string(),
    }
}
