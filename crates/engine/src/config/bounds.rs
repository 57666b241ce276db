//! The values that each setting may take.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use freeboard_core::event::Tokens;

use super::values::Config;

/// What a window or a trigger may be, in words for an error.
pub(crate) const TOKEN_COUNT: &str = "a count of tokens from 1,000 to 100,000,000";
const TOKEN_COUNTS: RangeInclusive<Tokens> = 1_000..=100_000_000;
const RATES: RangeInclusive<f64> = 0.0..=100.0;
const THRESHOLDS: RangeInclusive<f64> = 1.0..=100.0;
/// Minutes or hours.
const TIMES: RangeInclusive<f64> = 0.01..=1_000_000.0;
const MOST_DAYS: u32 = 100_000;
/// A name comes before a colon in `build:3f2a`, where one letter would be a Windows drive.
const NAME_LENGTHS: RangeInclusive<usize> = 2..=40;

/// Whether the count can be a window or a trigger.
pub(crate) fn is_token_count(count: Tokens) -> bool {
    TOKEN_COUNTS.contains(&count)
}

impl Config {
    /// What was expected of the first value that is out of its bounds, if one is.
    pub(super) fn out_of_bounds(&self) -> Option<&'static str> {
        let health = &self.health;
        let rates = [
            health.failed_warning_percent,
            health.failed_critical_percent,
            health.compacted_percent,
        ];
        let amounts = [
            health.mean_turn,
            health.messages_removed,
            health.validation_ms,
        ];
        let thresholds = [
            self.thresholds.warning,
            self.thresholds.critical,
            self.record.percent,
        ];
        let times = [self.check_minutes, self.max_age_hours, self.parked_minutes];
        let of_models = self
            .limits
            .models
            .values()
            .flat_map(|model| [model.window, model.trigger]);
        let mut counts = of_models
            .chain([self.limits.window, self.limits.trigger])
            .flatten();

        if !rates.iter().all(|rate| RATES.contains(rate)) {
            Some("a percentage from 0 to 100")
        } else if !amounts.iter().all(|amount| *amount >= 0.0) {
            Some("a number that is not negative")
        } else if !thresholds.iter().all(|level| THRESHOLDS.contains(level)) {
            Some("a percentage from 1 to 100")
        } else if !times.iter().all(|time| TIMES.contains(time)) {
            Some("a number from 0.01 to 1,000,000")
        } else if !counts.all(is_token_count) {
            Some(TOKEN_COUNT)
        } else if self.roots.iter().any(|root| root.trim().is_empty()) {
            Some("a list of folders")
        } else if self.history.keep_days > MOST_DAYS {
            Some("at most 100,000 days")
        } else {
            self.remotes_out_of_bounds()
        }
    }

    fn remotes_out_of_bounds(&self) -> Option<&'static str> {
        let names: BTreeSet<_> = self.remotes.iter().map(|remote| &remote.name).collect();
        let mut programs = self.remotes.iter().map(|remote| remote.command.first());
        if !names.iter().all(|name| is_remotes_name(name)) {
            Some("a name of 2 to 40 letters, digits, dots or dashes")
        } else if names.len() < self.remotes.len() {
            Some("a different name for each remote")
        } else if programs.any(|program| program.is_none_or(String::is_empty)) {
            Some("a command, such as ssh build freeboard")
        } else {
            None
        }
    }

    /// Why the value of `key` cannot be what the user meant. Such a value is refused when it is
    /// set, but a file that already holds one still opens.
    pub(super) fn objection(&self, key: &str) -> Option<String> {
        let warning = self.health.failed_warning_percent;
        let critical = self.health.failed_critical_percent;
        match key {
            "health.failed_warning_percent" if warning > critical => Some(above(critical)),
            "health.failed_critical_percent" if warning > critical => Some(below(warning)),
            "advice.reminder.tools" if !is_list_of_tools(&self.advice.reminder.tools) => {
                Some("expected tool names between bars, such as Edit|Write".into())
            }
            _ => None,
        }
    }
}

fn is_remotes_name(name: &str) -> bool {
    NAME_LENGTHS.contains(&name.chars().count())
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_.@".contains(c))
}

fn is_list_of_tools(list: &str) -> bool {
    list.split('|')
        .map(str::trim)
        .all(|name| !name.is_empty() && !name.contains([',', ';', ' ']))
}

/// What is wrong with a warning level that is above the critical one.
pub(super) fn above(critical: f64) -> String {
    format!("it is above the critical level, {critical}")
}

/// What is wrong with a critical level that is below the warning one.
pub(super) fn below(warning: f64) -> String {
    format!("it is below the warning level, {warning}")
}
