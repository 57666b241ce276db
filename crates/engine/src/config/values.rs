//! Every setting, its default and its bounds. `config.toml` beside this file explains them to the user.

use std::collections::{BTreeMap, BTreeSet};

use freeboard_core::advice::{ReminderRules, Signals};
use freeboard_core::event::Tokens;
use freeboard_core::metrics::HealthLimits;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(crate) const TOKEN_COUNT: &str = "a count of tokens from 1,000 to 100,000,000";

pub(crate) fn is_token_count(count: Tokens) -> bool {
    (1_000..=100_000_000).contains(&count)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Config {
    pub roots: Vec<String>,
    pub remotes: Vec<Remote>,
    pub wsl: bool,
    pub check_minutes: f64,
    pub max_age_hours: f64,
    pub parked_minutes: f64,
    pub thresholds: Thresholds,
    pub limits: Limits,
    pub notifications: Notifications,
    pub advice: AdviceRules,
    pub validation: Validation,
    pub hooks: HookRules,
    pub autopilot: Autopilot,
    pub history: Retention,
    pub health: HealthLimits,
}

/// Another machine whose sessions are listed with this one's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Remote {
    pub name: String,
    /// The program and arguments that run `freeboard` there.
    pub command: Vec<String>,
}

/// In per cent of the trigger.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Thresholds {
    pub warning: f64,
    pub critical: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Limits {
    pub window: Option<Tokens>,
    pub trigger: Option<Tokens>,
    pub models: BTreeMap<String, ModelLimits>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ModelLimits {
    pub window: Option<Tokens>,
    pub trigger: Option<Tokens>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Notifications {
    pub enabled: bool,
    pub headless: bool,
    /// How long one stays; the desktop decides where this is not set.
    pub seconds: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AdviceRules {
    pub enabled: bool,
    pub early_warning: bool,
    pub signals: Signals,
    pub reminder: ReminderRules,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Validation {
    pub enabled: bool,
    pub severity: Severity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Warning,
    Blocker,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct HookRules {
    pub steer: bool,
    pub warnings: bool,
    pub tell_agent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Autopilot {
    pub enabled: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Retention {
    pub keep_days: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            roots: Vec::new(),
            remotes: Vec::new(),
            wsl: true,
            check_minutes: 7.0,
            max_age_hours: 24.0,
            parked_minutes: 60.0,
            thresholds: Thresholds {
                warning: 80.0,
                critical: 90.0,
            },
            limits: Limits::default(),
            notifications: Notifications {
                enabled: true,
                headless: false,
                seconds: None,
            },
            advice: AdviceRules {
                enabled: true,
                early_warning: true,
                signals: Signals::default(),
                reminder: ReminderRules::default(),
            },
            validation: Validation {
                enabled: true,
                severity: Severity::Warning,
            },
            hooks: HookRules {
                steer: true,
                warnings: true,
                tell_agent: false,
            },
            autopilot: Autopilot { enabled: false },
            history: Retention { keep_days: 0 },
            health: HealthLimits::default(),
        }
    }
}

impl Config {
    /// What is wrong with a single value, if anything is.
    pub(super) fn out_of_bounds(&self) -> Option<&'static str> {
        let Thresholds { warning, critical } = self.thresholds;
        let times = [self.check_minutes, self.max_age_hours, self.parked_minutes];
        let models = self
            .limits
            .models
            .values()
            .flat_map(|model| [model.window, model.trigger]);
        let mut counts = models
            .chain([self.limits.window, self.limits.trigger])
            .flatten();
        let HealthLimits {
            failed_warning_percent,
            failed_critical_percent,
            compacted_percent,
            ..
        } = self.health;
        let rates = [
            failed_warning_percent,
            failed_critical_percent,
            compacted_percent,
        ];
        let amounts = [
            self.health.mean_turn,
            self.health.messages_removed,
            self.health.validation_ms,
        ];
        // A name comes before a colon in `build:3f2a`, where one letter would be a Windows drive.
        let is_name = |name: &str| {
            (2..=40).contains(&name.chars().count())
                && name
                    .chars()
                    .all(|c| c.is_alphanumeric() || "-_.@".contains(c))
        };
        let names: BTreeSet<_> = self.remotes.iter().map(|remote| &remote.name).collect();
        let rules = [
            (
                names.iter().all(|name| is_name(name)),
                "a name of 2 to 40 letters, digits, dots or dashes",
            ),
            (
                names.len() == self.remotes.len(),
                "a different name for each remote",
            ),
            (
                self.remotes.iter().all(|remote| {
                    remote
                        .command
                        .first()
                        .is_some_and(|program| !program.is_empty())
                }),
                "a command, such as ssh build freeboard",
            ),
            (
                rates.iter().all(|rate| (0.0..=100.0).contains(rate)),
                "a percentage from 0 to 100",
            ),
            (
                amounts.iter().all(|amount| *amount >= 0.0),
                "a number that is not negative",
            ),
            (
                [warning, critical]
                    .iter()
                    .all(|share| (1.0..=100.0).contains(share)),
                "a percentage from 1 to 100",
            ),
            (
                times.iter().all(|time| (0.01..=1e6).contains(time)),
                "a number from 0.01 to 1,000,000",
            ),
            (counts.all(is_token_count), TOKEN_COUNT),
            (
                self.roots.iter().all(|root| !root.trim().is_empty()),
                "a list of folders",
            ),
            (self.history.keep_days <= 100_000, "at most 100,000 days"),
        ];
        rules
            .iter()
            .find(|(holds, _)| !holds)
            .map(|(_, expected)| *expected)
    }

    /// Why the value of `key` cannot be what the user meant. Such a value is refused when it is set, but a file that
    /// already holds one still opens.
    pub(super) fn objection(&self, key: &str) -> Option<String> {
        let HealthLimits {
            failed_warning_percent: warning,
            failed_critical_percent: critical,
            ..
        } = self.health;
        let is_tool = |name: &str| !name.is_empty() && !name.contains([',', ';', ' ']);
        match key {
            "health.failed_warning_percent" if warning > critical => Some(above(critical)),
            "health.failed_critical_percent" if warning > critical => Some(below(warning)),
            "advice.reminder.tools"
                if !self
                    .advice
                    .reminder
                    .tools
                    .split('|')
                    .map(str::trim)
                    .all(is_tool) =>
            {
                Some("expected tool names between bars, such as Edit|Write".into())
            }
            _ => None,
        }
    }
}

pub(super) fn above(critical: f64) -> String {
    format!("it is above the critical level, {critical}")
}

pub(super) fn below(warning: f64) -> String {
    format!("it is below the warning level, {warning}")
}

impl Limits {
    pub(crate) fn of(&self, model: Option<&str>) -> ModelLimits {
        let own = model
            .and_then(|model| self.models.get(model))
            .copied()
            .unwrap_or_default();
        ModelLimits {
            window: own.window.or(self.window),
            trigger: own.trigger.or(self.trigger),
        }
    }
}
