//! Keeps the heap small. Left alone, glibc holds freed memory in an arena for each thread, which
//! costs an idle app 16 MiB.

#![cfg_attr(all(target_os = "linux", target_env = "gnu"), expect(unsafe_code))]

/// Has all threads share one heap. Call it before any thread starts.
pub fn use_one_arena() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and no other thread is allocating.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// Gives freed memory back to the system.
pub fn trim() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and locks the heap itself.
    unsafe {
        libc::malloc_trim(0);
    }
}
