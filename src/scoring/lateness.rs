//! How late a submission is, and what that costs.

use jiff::ZonedDateTime;

use crate::model::{LatePolicy, Period, Student};
use crate::util::{text, time};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Lateness {
    OnTime,
    /// The days begun since the deadline.
    Days(i32),
    PastLimit,
}

/// Why a submission's lateness is not known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UnknownLateness {
    /// Nothing says when it came, or whether it was late.
    NoSign,
    LateWithoutTime,
    /// Its time has two readings, with different penalties.
    TwoReadings,
}

impl LatePolicy {
    /// `due` is the student's own deadline.
    pub(super) fn lateness(
        &self,
        student: &Student,
        due: &str,
    ) -> Result<Lateness, UnknownLateness> {
        let zone = self.zone();
        let Some(submitted) = &student.submitted_at else {
            return match student.lateness() {
                Some(false) => Ok(Lateness::OnTime),
                Some(true) => Err(UnknownLateness::LateWithoutTime),
                None => Err(UnknownLateness::NoSign),
            };
        };
        let of_both_readings = || {
            // A deadline in the hour that comes twice is the second of the two.
            let [_, due] = time::bounds(due, zone.as_ref())?;
            let [earliest, latest] = time::bounds(submitted, zone.as_ref())?;
            let (least, most) = (self.between(&due, &earliest)?, self.between(&due, &latest)?);
            (self.cost(least, 1.0) == self.cost(most, 1.0)).then_some(least)
        };
        of_both_readings().ok_or(UnknownLateness::TwoReadings)
    }

    /// Whether this time is surely before the class's deadline.
    pub(super) fn is_before_due(&self, time: &str) -> bool {
        let [own, due] = [time, &self.due].map(|it| time::bounds(it, self.zone().as_ref()));
        own.zip(due).is_some_and(|([_, latest], [earliest, _])| latest < earliest)
    }

    fn between(&self, due: &ZonedDateTime, submitted: &ZonedDateTime) -> Option<Lateness> {
        let after = |Period(span): Period| due.checked_add(span).ok();
        if *submitted <= self.grace.map_or(Some(due.clone()), after)? {
            return Some(Lateness::OnTime);
        }
        if self.limit.and_then(after).is_some_and(|limit| *submitted > limit) {
            return Some(Lateness::PastLimit);
        }
        let submitted = submitted.with_time_zone(due.time_zone().clone());
        let days = due.until((jiff::Unit::Day, &submitted)).ok()?.get_days();
        let has_begun_another = submitted > after(Period(jiff::Span::new().days(days)))?;
        Some(Lateness::Days(days + i32::from(has_begun_another)))
    }

    /// The most that this lateness takes.
    pub(super) fn cost(&self, lateness: Lateness, maximum: f64) -> f64 {
        match lateness {
            Lateness::OnTime => 0.0,
            Lateness::Days(days) => {
                self.per_day.map_or(0.0, |it| it.points(maximum)) * f64::from(days)
            }
            Lateness::PastLimit => f64::INFINITY,
        }
    }

    pub(super) fn has_penalty(&self) -> bool {
        self.limit.is_some() || self.cost(Lateness::Days(1), 1.0) > 0.0
    }

    /// The label of the penalty in a breakdown.
    pub(super) fn describe(&self, lateness: Lateness) -> String {
        match (lateness, self.limit) {
            (Lateness::Days(days), _) => format!("Late by {}", text::count(days, "day")),
            (Lateness::PastLimit, Some(limit)) => format!("Late by more than {limit}"),
            _ => "Late".to_owned(),
        }
    }

    /// What staff must do before the work has a score.
    pub(super) fn advice(&self, unknown: UnknownLateness) -> &'static str {
        match unknown {
            UnknownLateness::NoSign => {
                "no time is known, so it counts as on time; if it was late, give `submitted` in the adjustments"
            }
            UnknownLateness::LateWithoutTime => {
                "it is late, but its time is not known; give `submitted` in the adjustments"
            }
            UnknownLateness::TwoReadings if self.zone().is_none() => {
                "its time states no zone; set `time_zone` under [late]"
            }
            UnknownLateness::TwoReadings => {
                "its time falls in the hour when the clocks changed; give `submitted` with an offset in the adjustments"
            }
        }
    }
}
