//! A time as people and agents type it after `since`.

use anyhow::{Context as _, Result};
use jiff::{Span, Timestamp, Zoned, civil, tz::TimeZone};

/// A date, a time, or so long ago.
pub fn parse(text: &str) -> Result<Timestamp> {
    if let Ok(time) = text.parse() {
        return Ok(time);
    }
    let time = local(text)
        .or_else(|_| ago(text))
        .ok()
        .context("expected a span such as 90m, 8h or 7d, or a date such as 2026-12-01")?;
    Ok(time.timestamp())
}

fn local(text: &str) -> Result<Zoned, jiff::Error> {
    text.parse::<civil::DateTime>()?
        .to_zoned(TimeZone::system())
}

fn ago(text: &str) -> Result<Zoned, jiff::Error> {
    Zoned::now().checked_sub(text.parse::<Span>()?.abs())
}
