//! Forecasts and advice for invented sessions.

mod forecast;
mod phases;
mod reminder;
mod session;
mod staleness;
