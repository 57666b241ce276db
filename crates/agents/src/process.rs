//! Whether a process that an agent's registry names is still the one it meant.

/// `started` is the start time that the registry recorded, which tells a reused id from the original.
#[cfg(target_os = "linux")]
pub fn is_alive(pid: u32, started: Option<&str>) -> bool {
    let Ok(stat) = std::fs::read_to_string(format!("/proc/{pid}/stat")) else { return false };
    let mut fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
    fields.next() != Some("Z") && started.is_none_or(|started| fields.nth(18) == Some(started))
}

#[cfg(not(target_os = "linux"))]
pub fn is_alive(pid: u32, _started: Option<&str>) -> bool {
    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
    let pid = [Pid::from_u32(pid)];
    System::new().refresh_processes_specifics(ProcessesToUpdate::Some(&pid), true, ProcessRefreshKind::nothing()) > 0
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
    domain.starts_with(if cfg!(windows) { "win" } else { "darwin" })
}
