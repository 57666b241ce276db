//! Whether a process that an agent's registry names is still the one it meant.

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
    let Ok(stat) = std::fs::read_to_string(format!("/proc/{pid}/stat")) else {
        return false;
    };
    let mut fields = stat
        .rsplit(')')
        .next()
        .unwrap_or_default()
        .split_whitespace();
    fields.next() != Some("Z")
        && start
            .stamp
            .as_deref()
            .is_none_or(|stamp| fields.nth(18) == Some(stamp))
}

#[cfg(not(target_os = "linux"))]
pub fn is_alive(pid: u32, start: &Start) -> bool {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
    let (pid, mut system) = (Pid::from_u32(pid), System::new());
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        true,
        ProcessRefreshKind::nothing(),
    );
    system
        .process(pid)
        .is_some_and(|process| could_have_begun(process.start_time(), start.session))
}

/// A process that started after the session has only inherited its id. The margin allows for a clock that was set.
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

/// Windows writes `win32:<host>`. macOS writes `darwin` alone, so one Mac cannot be told from another.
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
