//! The on-off choices in the tray's menu.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The preferences that keep two of the switches. The system keeps the third.
pub const POPOUT: &str = "popout";
pub const PAUSED: &str = "paused";

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub struct Switches {
    pub popout: bool,
    pub paused: bool,
    pub login: bool,
}

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Switch {
    Popout,
    Paused,
    Login,
}
