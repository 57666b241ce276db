//! Freeboard's decisions. Nothing here touches a file, a clock, the environment or an agent's format.

pub mod advice;
pub mod alert;
pub mod event;
pub mod gauge;
pub mod limit;
pub mod memory;
pub mod metrics;
pub mod snapshot;
pub mod text;
