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
/// The variable that lists EGL's drivers.
const GL_DRIVERS: &str = "__EGL_VENDOR_LIBRARY_FILENAMES";

thread_local! {
    /// The timer that is running, if one is.
    static RELEASE: Cell<Option<glib::SourceId>> = const { Cell::new(None) };
}

/// Has WebKit draw in software, since the pages are flat and still. Call it before any thread
/// starts.
pub fn draw_without_gl() {
    // SAFETY: no other thread has started.
    unsafe {
        std::env::set_var("WEBKIT_DISABLE_COMPOSITING_MODE", "1");
        std::env::set_var("WEBKIT_DISABLE_DMABUF_RENDERER", "1");
        if std::env::var_os(GL_DRIVERS).is_none() {
            // WebKit would still load the driver into this process, for good. A page's process
            // aborts without one, so the list is empty only while this process reads it.
            // WEBKIT_WEB_RENDER_DEVICE_FILE would also keep the driver out, but pages then ignore a
            // dark theme.
            std::env::set_var(GL_DRIVERS, "");
            read_gl_drivers();
            std::env::remove_var(GL_DRIVERS);
        }
    }
}

/// Has EGL read its list of drivers, which it does once, at the first call that needs it.
fn read_gl_drivers() {
    type QueryString = unsafe extern "C" fn(display: *mut c_void, name: i32) -> *const c_char;
    const EGL_EXTENSIONS: i32 = 0x3055;
    // SAFETY: the names end in a zero, the type is that of `eglQueryString`, and it accepts a null
    // display.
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

/// Ends WebKit's network process unless a window opens soon. Call it on the main thread, when the
/// last one has closed.
pub fn release_when_unused(app: &AppHandle) {
    let app = app.clone();
    let timer = glib::timeout_add_local_once(LINGER, move || {
        RELEASE.take();
        if app.webview_windows().is_empty() {
            end_network_process();
        }
    });
    if let Some(earlier) = RELEASE.replace(Some(timer)) {
        earlier.remove();
    }
}

/// Ends WebKit's network process, which outlives every page and which no call of WebKit's ends. The
/// pages keep nothing in it, and WebKit starts another for the next one.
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
