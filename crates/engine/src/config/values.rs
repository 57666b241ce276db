//! Every setting and its default. `config.toml` beside this file explains them to the user.

use std::collections::BTreeMap;

use freeboard_core::advice::{ReminderRules, Signals};
use freeboard_core::event::Tokens;
use freeboard_core::metrics::HealthLimits;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// All of `config.toml`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Config {
    /// More agents' folders to search, as the user typed them.
    pub roots: Vec<String>,
    /// The other machines whose sessions are listed.
    pub remotes: Vec<Remote>,
    /// Whether running WSL distributions are searched too, on Windows.
    pub wsl: bool,
    /// The time between full checks.
    pub check_minutes: f64,
    /// A session that has not changed for this long is not listed.
    pub max_age_hours: f64,
    /// A session that has not grown for this long no longer colours the icon.
    pub parked_minutes: f64,
    /// When a session counts as close to its trigger.
    pub thresholds: Thresholds,
    /// Overrides of the window and the trigger.
    pub limits: Limits,
    /// The desktop's notifications.
    pub notifications: Notifications,
    /// Advice on when to compact.
    pub advice: AdviceRules,
    /// The size of the record.
    pub record: RecordRules,
    /// The audit after a compaction.
    pub validation: Validation,
    /// What the hooks say.
    pub hooks: HookRules,
    /// Compacting without being asked.
    pub autopilot: Autopilot,
    /// How long history is kept.
    pub history: Retention,
    /// The copy of each conversation that outlasts its transcript.
    pub archive: ArchiveRules,
    /// Where the history raises an alert.
    pub health: HealthLimits,
}

/// Another machine whose sessions are listed with this one's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Remote {
    /// What its sessions are listed under.
    pub name: String,
    /// The program and arguments that run `freeboard` there.
    pub command: Vec<String>,
}

/// The two levels of risk, in per cent of the trigger.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Thresholds {
    /// From here a session is amber.
    pub warning: f64,
    /// From here a session is red.
    pub critical: f64,
}

/// The user's own figures, in place of those that Freeboard works out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Limits {
    /// The compaction window of every session.
    pub window: Option<Tokens>,
    /// The trigger of every session.
    pub trigger: Option<Tokens>,
    /// Figures for one model, by its id. They come before the two above.
    pub models: BTreeMap<String, ModelLimits>,
}

/// The user's own figures for one model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ModelLimits {
    /// Its compaction window.
    pub window: Option<Tokens>,
    /// Its trigger.
    pub trigger: Option<Tokens>,
}

/// The settings under `[notifications]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Notifications {
    /// Whether any are sent.
    pub enabled: bool,
    /// Whether they are also sent for runs with nobody at the keyboard.
    pub headless: bool,
    /// How long one stays; the desktop decides where this is not set.
    pub seconds: Option<u32>,
}

/// The settings under `[advice]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AdviceRules {
    /// Whether good moments to compact are pointed out.
    pub enabled: bool,
    /// Whether to warn at a pause when the next turn is likely to reach the trigger.
    pub early_warning: bool,
    /// Which signs of a good moment count.
    pub signals: Signals,
    /// The reminder after so many tool calls.
    pub reminder: ReminderRules,
}

/// The settings under `[record]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct RecordRules {
    /// Its budget, in per cent of the trigger.
    pub percent: f64,
}

/// The settings under `[validation]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Validation {
    /// Whether each compaction is audited and the record given back.
    pub enabled: bool,
    /// What a loss that is not yet restored does to the agent.
    pub severity: Severity,
}

/// What a loss that is not yet restored does to the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The agent carries on.
    Warning,
    /// The agent is kept from ending its turn, once.
    Blocker,
}

/// The settings under `[hooks]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct HookRules {
    /// Whether the summariser is told what must survive.
    pub steer: bool,
    /// Whether warnings appear in the agent's own window.
    pub warnings: bool,
    /// Whether the agent is told at each threshold too.
    pub tell_agent: bool,
    /// Whether the agent is told how an earlier session mended the error that a command has failed
    /// with.
    pub lessons: bool,
}

/// The settings under `[autopilot]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Autopilot {
    /// Whether it is on for sessions that have no choice of their own.
    pub enabled: bool,
    /// Whether it compacts with no summary, where the client allows that.
    pub instant: bool,
}

/// The settings under `[history]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Retention {
    /// How long history is kept. With 0 it is kept for ever.
    pub keep_days: u32,
}

/// The settings under `[archive]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ArchiveRules {
    /// Whether sessions are taken in. Those that are there stay until history is deleted.
    pub enabled: bool,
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
            record: RecordRules { percent: 5.0 },
            validation: Validation {
                enabled: true,
                severity: Severity::Warning,
            },
            hooks: HookRules {
                steer: true,
                warnings: true,
                tell_agent: false,
                lessons: true,
            },
            autopilot: Autopilot {
                enabled: false,
                instant: false,
            },
            history: Retention { keep_days: 0 },
            archive: ArchiveRules { enabled: true },
            health: HealthLimits::default(),
        }
    }
}

impl Limits {
    /// The figures that hold for a session of this model.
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
