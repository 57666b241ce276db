//! Whether a process that a registry or a hook has named is still the one it meant.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Presence, Running};

/// The process of a client that keeps no registry, as its hook saw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Process {
    /// Its id.
    pub pid: u32,
    /// When it started, in the system's own terms. This tells it from a later process with the same
    /// id.
    start: String,
}

impl Process {
    /// The process that started this one. On Windows that is a shell which ends with the hook, so
    /// there is none.
    pub fn parent() -> Option<Self> {
        #[cfg(unix)]
        let pid = Some(std::os::unix::process::parent_id());
        #[cfg(not(unix))]
        let pid = None;
        // A hook that outlives its client is adopted by the first process.
        Self::with_id(pid.filter(|pid: &u32| *pid > 1)?)
    }

    /// The live process that has this id.
    pub fn with_id(pid: u32) -> Option<Self> {
        Some(Self {
            pid,
            start: start_of(pid)?,
        })
    }

    /// Whether the sessions that it had open are still running.
    pub fn presence(&self) -> Presence {
        if start_of(self.pid).as_ref() != Some(&self.start) {
            return Presence::Gone(Timestamp::MAX);
        }
        Presence::Running(Running {
            state: None,
            pid: Some(self.pid),
            name: None,
        })
    }
}

/// What the registry recorded of a process's start, which tells a reused id from the original.
pub struct Start {
    /// As the system gives it. Only Linux's form is compared.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    pub stamp: Option<String>,
    /// When the session began, in milliseconds since 1970.
    #[cfg_attr(target_os = "linux", expect(dead_code))]
    pub session: Option<u64>,
}

#[cfg(target_os = "linux")]
pub fn is_alive(pid: u32, start: &Start) -> bool {
    start_of(pid).is_some_and(|now| start.stamp.as_ref().is_none_or(|stamp| *stamp == now))
}

#[cfg(not(target_os = "linux"))]
pub fn is_alive(pid: u32, start: &Start) -> bool {
    let seconds = start_of(pid).and_then(|seconds| seconds.parse().ok());
    seconds.is_some_and(|seconds| could_have_begun(seconds, start.session))
}

/// When a live process started, in clock ticks since the system did.
#[cfg(target_os = "linux")]
fn start_of(pid: u32) -> Option<String> {
    /// How many fields lie between the state and the start.
    const BETWEEN: usize = 18;
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let mut fields = stat.rsplit(')').next()?.split_whitespace();
    if fields.next()? == "Z" {
        return None;
    }
    fields.nth(BETWEEN).map(String::from)
}

/// When a live process started, in seconds since 1970.
#[cfg(not(target_os = "linux"))]
fn start_of(pid: u32) -> Option<String> {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
    let pid = Pid::from_u32(pid);
    let mut system = System::new();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        true,
        ProcessRefreshKind::nothing(),
    );
    Some(system.process(pid)?.start_time().to_string())
}

/// A process that started after the session has only inherited its id. The margin allows for a
/// clock that was set.
#[cfg(any(test, not(target_os = "linux")))]
fn could_have_begun(process_seconds: u64, session_milliseconds: Option<u64>) -> bool {
    session_milliseconds.is_none_or(|session| process_seconds <= session / 1_000 + 60)
}

/// Whether process ids in `domain` (`<system>:<machine>:<namespace>`) mean anything here.
#[cfg(target_os = "linux")]
pub fn is_local(domain: &str) -> bool {
    static HERE: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
        let machine = std::fs::read_to_string("/etc/machine-id").unwrap_or_default();
        let namespace = std::fs::read_link("/proc/self/ns/pid").unwrap_or_default();
        format!("linux:{}:{}", machine.trim(), namespace.display())
    });
    domain == *HERE
}

#[cfg(not(target_os = "linux"))]
pub fn is_local(domain: &str) -> bool {
    let system = if cfg!(windows) { "win32" } else { "darwin" };
    names_machine(
        domain,
        system,
        &sysinfo::System::host_name().unwrap_or_default(),
    )
}

/// Windows writes `win32:<host>`. macOS writes `darwin` alone, so one Mac cannot be told from
/// another.
#[cfg(any(test, not(target_os = "linux")))]
fn names_machine(domain: &str, system: &str, host: &str) -> bool {
    let mut parts = domain.split(':');
    parts.next() == Some(system)
        && parts
            .next()
            .is_none_or(|named| named.eq_ignore_ascii_case(host))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_younger_than_the_session_is_another_one() {
        let session = Some(1_798_218_486_718);
        assert!(could_have_begun(1_798_218_485, session));
        assert!(!could_have_begun(1_798_222_000, session));
        assert!(could_have_begun(1_798_222_000, None));
    }

    #[test]
    fn another_machines_domain_is_not_ours() {
        assert!(
            names_machine("win32:desk", "win32", "DESK")
                && names_machine("darwin", "darwin", "air")
        );
        assert!(!names_machine("win32:laptop", "win32", "DESK"));
        assert!(!names_machine(
            "linux:0f3a:pid:[4026531836]",
            "win32",
            "DESK"
        ));
    }
}
