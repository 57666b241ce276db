//! Keeps WebKitGTK from costing memory all day, when its windows are open for seconds.

#![expect(unsafe_code)]

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::fs;
use std::time::Duration;

use gtk::glib;
use tauri::{AppHandle, Manager};

/// A window that opens this soon after the last one closed still finds WebKit ready.
const LINGER: Duration = Duration::from_secs(45);
/// The kernel cuts a process's name at 15 bytes.
const NETWORK_PROCESS: &str = "WebKitNetworkPr";
const GL_DRIVERS: &str = "__EGL_VENDOR_LIBRARY_FILENAMES";
const LIBRARIES: [&str; 2] = ["/libwebkit2gtk-", "/libjavascriptcoregtk-"];

thread_local! {
    static RELEASE: Cell<Option<glib::SourceId>> = const { Cell::new(None) };
}

/// The pages are flat and still, so they need no GL. Call it before any thread starts.
pub fn draw_without_gl() {
    // SAFETY: no other thread has started.
    unsafe {
        std::env::set_var("WEBKIT_DISABLE_COMPOSITING_MODE", "1");
        std::env::set_var("WEBKIT_DISABLE_DMABUF_RENDERER", "1");
        if std::env::var_os(GL_DRIVERS).is_none() {
            // WebKit would still load the driver into this process, for good. A page's process aborts without one, so
            // the list is empty only while this process reads it. WEBKIT_WEB_RENDER_DEVICE_FILE would also keep the
            // driver out, but pages then ignore a dark theme.
            std::env::set_var(GL_DRIVERS, "");
            read_gl_drivers();
            std::env::remove_var(GL_DRIVERS);
        }
    }
}

/// EGL reads its list of drivers once, at the first call that needs it.
fn read_gl_drivers() {
    type QueryString = unsafe extern "C" fn(display: *mut c_void, name: i32) -> *const c_char;
    const EGL_EXTENSIONS: i32 = 0x3055;
    // SAFETY: the names end in a zero, the type is that of `eglQueryString`, and it accepts a null display.
    unsafe {
        let library = libc::dlopen(c"libEGL.so.1".as_ptr(), libc::RTLD_LAZY);
        if !library.is_null() {
            let symbol = libc::dlsym(library, c"eglQueryString".as_ptr());
            if let Some(query) = std::mem::transmute::<*mut c_void, Option<QueryString>>(symbol) {
                query(std::ptr::null_mut(), EGL_EXTENSIONS);
            }
        }
    }
}

/// Call it on the main thread, when the last window has closed.
pub fn release_when_unused(app: &AppHandle) {
    let app = app.clone();
    let timer = glib::timeout_add_local_once(LINGER, move || {
        RELEASE.take();
        if app.webview_windows().is_empty() {
            end_network_process();
            unmap_libraries();
        }
    });
    if let Some(earlier) = RELEASE.replace(Some(timer)) {
        earlier.remove();
    }
}

/// It outlives every page, and WebKit has no call that ends it. The pages keep nothing in it, and WebKit starts another
/// for the next one.
fn end_network_process() {
    let threads = fs::read_dir("/proc/self/task")
        .into_iter()
        .flatten()
        .flatten();
    let children: String = threads
        .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
        .collect();
    for child in children.split_whitespace().filter_map(|id| id.parse().ok()) {
        if fs::read_to_string(format!("/proc/{child}/comm"))
            .is_ok_and(|name| name.trim_end() == NETWORK_PROCESS)
        {
            // SAFETY: it takes no pointer.
            unsafe { libc::kill(child, libc::SIGTERM) };
        }
    }
}

/// Their pages stay in the system's file cache, which is then free to drop them, and are mapped again when next read.
fn unmap_libraries() {
    for (start, length) in
        unchanged_ranges(&fs::read_to_string("/proc/self/smaps").unwrap_or_default())
    {
        // SAFETY: the range holds only a file's own bytes and cannot be written, so it reads the same afterwards.
        unsafe {
            libc::madvise(
                std::ptr::without_provenance_mut(start),
                length,
                libc::MADV_DONTNEED,
            )
        };
    }
}

/// The start and length of each read-only part of WebKit in which no page differs from the file. Relocated data does.
fn unchanged_ranges(smaps: &str) -> Vec<(usize, usize)> {
    let (mut ranges, mut latest) = (Vec::new(), None);
    for line in smaps.lines() {
        match line.strip_prefix("Anonymous:") {
            Some(size) => ranges.extend(latest.take().filter(|_| size.trim() == "0 kB")),
            None => latest = latest.or_else(|| read_only_range(line)),
        }
    }
    ranges
}

fn read_only_range(line: &str) -> Option<(usize, usize)> {
    let (range, file) = line.split_once(" r-")?;
    LIBRARIES.iter().find(|library| file.contains(*library))?;
    let (start, end) = range.split_once('-')?;
    let (start, end) = (
        usize::from_str_radix(start, 16).ok()?,
        usize::from_str_radix(end, 16).ok()?,
    );
    Some((start, end - start))
}

#[test]
fn only_what_webkits_files_can_give_back_is_unmapped() {
    let smaps = [
        ("1000-3000 r-xp", "libwebkit2gtk-4.1.so.0", 0),
        ("3000-4000 r--p", "libwebkit2gtk-4.1.so.0", 0),
        ("4000-5000 r--p", "libwebkit2gtk-4.1.so.0", 4),
        ("5000-6000 rw-p", "libwebkit2gtk-4.1.so.0", 0),
        ("6000-7000 r-xp", "libgtk-3.so.0", 0),
    ]
    .map(|(range, file, changed)| {
        format!("{range} 00000000 fe:00 42  /lib/{file}\nRss: 4 kB\nAnonymous:  {changed} kB\n")
    });
    assert_eq!(
        unchanged_ranges(&smaps.concat()),
        [(0x1000, 0x2000), (0x3000, 0x1000)]
    );
}
