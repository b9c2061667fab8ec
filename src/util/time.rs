//! Reads the times that LMSs write in names and cells, and those that staff type.

use jiff::ZonedDateTime;
use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};
use regex::{Captures, regex};

/// The months' names in English, German, Dutch, French, Spanish and Portuguese.
const MONTHS: [&[&str]; 12] = [
    &["january", "januar", "januari", "janvier", "enero", "janeiro"],
    &["february", "februar", "februari", "février", "febrero", "fevereiro"],
    &["march", "märz", "maart", "mrt", "mars", "marzo", "março"],
    &["april", "avril", "abril"],
    &["may", "mai", "mei", "mayo", "maio"],
    &["june", "juni", "juin", "junio", "junho"],
    &["july", "juli", "juillet", "julio", "julho"],
    &["august", "augustus", "août", "agosto"],
    &["september", "septembre", "septiembre", "setembro"],
    &["october", "oktober", "octobre", "octubre", "outubro"],
    &["november", "novembre", "noviembre", "novembro"],
    &["december", "dezember", "décembre", "diciembre", "dezembro"],
];

/// The time in `text` as ISO 8601, such as `2026-03-02T09:15:00`, with an offset only if `text` has
/// one. A date such as `02/03/2026` can be read in two ways, and gives `None`.
pub fn to_iso(text: &str) -> Option<String> {
    let text = text.to_lowercase();
    let dates = [
        regex!(r"(?<year>[0-9]{4})[-/年]\s?(?<month>[0-9]{1,2})[-/月]\s?(?<day>[0-9]{1,2})日?"),
        regex!(
            r"\b(?<day>[0-9]{1,2})\.?\s(?:de\s)?(?<month>\p{L}{3,})[.,]*\s(?:de\s)?(?<year>[0-9]{4})"
        ),
        regex!(r"(?<month>\p{L}{3,})\.?\s(?<day>[0-9]{1,2}),?\s(?<year>[0-9]{4})"),
    ];
    let date = dates.iter().find_map(|pattern| pattern.captures(&text))?;
    let clock = regex!(
        r"(?x) ^[,\st-]+ (?<hour>[0-9]{1,2}) (?: [:_.-] | \s?h\s? )? (?<minute>[0-9]{2})
        (?: [:_-] (?<second>[0-9]{2}) (?:\.[0-9]+)? )? \s? (?: (?<half>[ap]) \.? \s? m \.? )?
        (?: (?<utc>z|utc) | (?<offset>[+-][0-9]{2}) :? (?<offset_minutes>[0-9]{2}) )? $"
    );
    let clock = clock.captures(text[date.get(0)?.end()..].trim_end())?;
    let number = |found: &Captures<'_>, name| found.name(name)?.as_str().parse::<i8>().ok();
    let month = number(&date, "month").or_else(|| month_number(&date["month"]))?;
    let hour = match (number(&clock, "hour")?, clock.name("half")) {
        (hour, None) => hour,
        (hour @ 1..=12, Some(half)) => hour % 12 + if half.as_str() == "p" { 12 } else { 0 },
        _ => return None,
    };
    let (year, day) = (date["year"].parse().ok()?, number(&date, "day")?);
    let (minute, second) = (number(&clock, "minute")?, number(&clock, "second").unwrap_or(0));
    let time = DateTime::new(year, month, day, hour, minute, second, 0).ok()?;
    Some(match (clock.name("utc"), clock.name("offset")) {
        (Some(_), _) => format!("{time}Z"),
        (_, Some(hours)) => format!("{time}{}:{}", hours.as_str(), &clock["offset_minutes"]),
        _ => time.to_string(),
    })
}

/// Like [`to_iso`], but also reads a date in numbers that has only one reading, as a spreadsheet may
/// save it. `is_deadline` allows a date alone, for the end of that day.
pub fn typed_to_iso(typed: &str, is_deadline: bool) -> Result<String, &'static str> {
    let numbers = regex!(r"^([0-9]{1,2})([-./])([0-9]{1,2})[-./](?:20)?([0-9]{2})\b(.*)$");
    let typed = match numbers.captures(typed).map(|found| found.extract().1) {
        None => typed.to_owned(),
        Some([first, separator, second, year, rest]) => {
            let [first, second] = [first, second].map(|it| it.parse::<u8>().unwrap_or_default());
            let (month, day) = match () {
                () if separator == "." || first > 12 || first == second => (second, first),
                () if second > 12 => (first, second),
                () => return Err("could have the day or the month first"),
            };
            format!("20{year}-{month}-{day}{rest}")
        }
    };
    match (to_iso(&typed), to_iso(&format!("{typed} 23:59:59"))) {
        (Some(time), _) => Ok(time),
        (_, Some(end_of_day)) if is_deadline => Ok(end_of_day),
        (_, Some(_)) => Err("has no time of day"),
        (None, None) => Err("is not a date and time"),
    }
}

pub fn has_offset(iso: &str) -> bool {
    Pieces::parse(iso).is_ok_and(|pieces| pieces.offset().is_some())
}

/// The earliest and the latest moment that `iso` can mean. They differ for a local time when the
/// clocks change, and for one whose `zone` is not known.
pub fn bounds(iso: &str, zone: Option<&TimeZone>) -> Option<[ZonedDateTime; 2]> {
    let pieces = Pieces::parse(iso).ok()?;
    let local = pieces.date().to_datetime(pieces.time()?);
    let at = |offset: Offset| {
        let moment = offset.to_timestamp(local).ok()?;
        Some(moment.to_zoned_datetime(zone.cloned().unwrap_or(offset.to_time_zone())))
    };
    match (pieces.to_numeric_offset(), zone) {
        (Some(offset), _) => Some([at(offset)?, at(offset)?]),
        (None, Some(zone)) => {
            let readings = zone.to_ambiguous_zoned_datetime(local);
            Some([readings.clone().earlier().ok()?, readings.later().ok()?])
        }
        (None, None) => Some([at(Offset::constant(14))?, at(Offset::constant(-12))?]),
    }
}

/// The month whose name starts with `word`, if only one does.
fn month_number(word: &str) -> Option<i8> {
    let mut months =
        (1..).zip(MONTHS).filter(|(_, names)| names.iter().any(|name| name.starts_with(word)));
    months.next().filter(|_| months.next().is_none()).map(|(number, _)| number)
}

#[cfg(test)]
mod tests {
    use super::{to_iso, typed_to_iso};

    #[test]
    fn a_typed_date_is_read_only_if_it_has_one_reading() {
        for (typed, iso) in [
            ("2026-10-05", Some("2026-10-05T23:59:59")),
            ("5 Oct 2026 17:00", Some("2026-10-05T17:00:00")),
            ("05.10.2026 17:00", Some("2026-10-05T17:00:00")),
            ("10/13/26 5:00 PM", Some("2026-10-13T17:00:00")),
            ("13/10/2026", Some("2026-10-13T23:59:59")),
            ("10/5/2026 17:00", None),
            ("13/13/2026", None),
            ("46300", None),
        ] {
            assert_eq!(typed_to_iso(typed, true).ok().as_deref(), iso, "{typed}");
        }
        assert!(typed_to_iso("2026-10-05", false).is_err());
    }

    #[test]
    fn each_systems_times_are_read() {
        for (written, iso) in [
            ("Mar 2, 2026 915 AM", "2026-03-02T09:15:00"),
            ("Mar 2, 2026 1205 AM", "2026-03-02T00:05:00"),
            ("Dec 12, 2026 12_05\u{202f}PM", "2026-12-12T12:05:00"),
            ("2 mrt. 2026 21_15", "2026-03-02T21:15:00"),
            ("Monday, 2 March 2026, 9:15 PM", "2026-03-02T21:15:00"),
            ("martes, 3 de febrero de 2026, 09:15", "2026-02-03T09:15:00"),
            ("Montag, 2. März 2026, 09:15", "2026-03-02T09:15:00"),
            ("2 mars 2026 21 h 05", "2026-03-02T21:05:00"),
            ("2026-03-02-09-00-07", "2026-03-02T09:00:07"),
            ("2026-03-02 09:15:00.000000000 Z", "2026-03-02T09:15:00Z"),
            ("2026-03-02 09:15:00 -0800", "2026-03-02T09:15:00-08:00"),
        ] {
            assert_eq!(to_iso(written).as_deref(), Some(iso), "{written}");
        }
    }

    #[test]
    fn a_time_that_could_be_misread_is_not_read() {
        for written in [
            "02/03/2026 09:15",
            "2 marraskuuta 2026 9.15",
            "2 jui 2026 9:15",
            "Feb 30, 2026 915 AM",
            "Mar 2, 2026 1315 PM",
            "Mar 2, 2026 9:15 nachm.",
            "2026-03-02",
            "-",
        ] {
            assert_eq!(to_iso(written), None, "{written}");
        }
    }
}
