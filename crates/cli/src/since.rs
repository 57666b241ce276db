//! The value of a `--since` flag.

use jiff::{Span, Timestamp, Zoned, civil, tz::TimeZone};

/// A date, a time, or so long ago.
pub fn parse(text: &str) -> Result<Timestamp, &'static str> {
    let local = || {
        text.parse::<civil::DateTime>()?
            .to_zoned(TimeZone::system())
    };
    let ago = |_| Zoned::now().checked_sub(text.parse::<Span>()?.abs());
    let time = text
        .parse()
        .or_else(|_| local().or_else(ago).map(|time| time.timestamp()));
    time.map_err(|_| "expected a span such as 90m, 8h or 7d, or a date such as 2026-12-01")
}
