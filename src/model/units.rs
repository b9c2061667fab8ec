//! Times, sizes and points, as flags and config files spell them.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Serialize, Serializer};

pub const MIN_TIME: Duration = Duration::from_millis(1);
pub const MAX_TIME: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_SIZE: u64 = 1 << 40;
pub const MAX_AMOUNT: f64 = 1e9;

/// A bare number counts seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time(pub Duration);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u64);

/// A finite number that is not negative.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Amount(pub f64);

/// A path inside a program's working folder.
#[derive(Clone, Debug, Serialize)]
pub struct FileName(pub String);

impl FromStr for FileName {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if name.split('/').any(|part| matches!(part, "" | "..")) {
            Err(format!("`{name}` is not a file in the working folder; write it like input.txt"))
        } else {
            Ok(Self(name.to_owned()))
        }
    }
}

/// Text or a whole number, as a problem's number may be.
#[derive(Clone, Debug)]
pub struct StringOrNumber(pub String);

impl FromStr for Time {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let written = written.trim().to_lowercase();
        let time = match written.parse::<f64>() {
            Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Err(_) => humantime::parse_duration(&written).ok(),
        };
        match time {
            Some(time) if (MIN_TIME..=MAX_TIME).contains(&time) => Ok(Self(time)),
            Some(_) => Err(format!("`{written}` is out of range; give a time from 1ms to 24h")),
            None => Err(format!("`{written}` is not a time; write it like 2s, 1.5s or 500ms")),
        }
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let written = written.trim();
        if written.parse::<f64>().is_ok_and(|number| number != 0.0) {
            let fix = format!("write it like {written}MiB or {written}KiB");
            return Err(format!("`{written}` has no unit; {fix}"));
        }
        match written.parse::<bytesize::ByteSize>() {
            Ok(size) if size.as_u64() <= MAX_SIZE => Ok(Self(size.as_u64())),
            Ok(_) => Err(format!("`{written}` is out of range; give a size of at most 1TiB")),
            Err(_) => Err(format!("`{written}` is not a size; write it like 256MiB or 1.5GiB")),
        }
    }
}

impl FromStr for Amount {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        match written.trim().parse::<f64>() {
            Ok(number) if (0.0..=MAX_AMOUNT).contains(&number) => Ok(Self(number)),
            _ => Err(format!("`{written}` is not a number from 0 to 1e9; write it like 10 or 2.5")),
        }
    }
}

impl FromStr for StringOrNumber {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        Ok(Self(written.to_owned()))
    }
}

/// Reads a string or a number through `FromStr`, so that a file and a flag agree.
pub struct FromStrVisitor<T>(pub &'static str, pub std::marker::PhantomData<T>);

impl<T: FromStr<Err = String>> Visitor<'_> for FromStrVisitor<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.0)
    }

    fn visit_str<E: Error>(self, written: &str) -> Result<T, E> {
        written.parse().map_err(E::custom)
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<T, E> {
        self.visit_str(&number.to_string())
    }
}

macro_rules! deserialize_from_str {
    ($($unit:ty => $example:literal),*) => {$(
        impl<'de> Deserialize<'de> for $unit {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(super::units::FromStrVisitor($example, std::marker::PhantomData))
            }
        }
    )*};
}
pub(super) use deserialize_from_str;

deserialize_from_str!(
    Time => "a time such as \"2s\"",
    Size => "a size such as \"256MiB\"",
    Amount => "a number",
    FileName => "a file name",
    StringOrNumber => "text or a number"
);

/// Exact, in a form that reads back the same.
impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}s", self.0.as_secs_f64())
    }
}

/// Exact, in a form that reads back the same.
impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let units = [(1 << 20, "MiB"), (1_000_000, "MB"), (1 << 10, "KiB")];
        let (unit, name) =
            units.into_iter().find(|&(unit, _)| self.0.is_multiple_of(unit)).unwrap_or((1, "B"));
        write!(formatter, "{}{name}", self.0 / unit)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for Size {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
