//! The on-off choices in the tray's menu.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The preference that keeps whether the popout is out.
pub const POPOUT: &str = "popout";
/// The preference that keeps whether notifications are paused. The system keeps the third switch.
pub const PAUSED: &str = "paused";

/// The state of each switch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub struct Switches {
    /// The popout is out.
    pub popout: bool,
    /// Notifications are paused.
    pub paused: bool,
    /// The app starts at login.
    pub login: bool,
}

/// One of the fields of `Switches`.
#[derive(Clone, Copy, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Switch {
    Popout,
    Paused,
    Login,
}
