//! Freeboard's decisions. Nothing here touches a file, a clock, the environment or an agent's
//! format.

pub mod advice;
pub mod alert;
pub mod autopilot;
pub mod event;
pub mod gauge;
pub mod limit;
pub mod metrics;
pub mod queue;
pub mod request;
pub mod secret;
pub mod snapshot;
pub mod text;
pub mod turn;
pub mod usage;
