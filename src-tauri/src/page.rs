//! What every webview has in common.

use tauri::{AppHandle, Manager, Url, WebviewUrl, WebviewWindowBuilder, Wry};

/// A window that shows `ui/pages/<label>.html` and can go nowhere else.
pub fn builder<'a>(app: &'a AppHandle, label: &str) -> WebviewWindowBuilder<'a, Wry, AppHandle> {
    WebviewWindowBuilder::new(app, label, WebviewUrl::App(format!("{label}.html").into()))
        .on_navigation(is_ours)
        .disable_drag_drop_handler()
}

/// A bare window that floats above the others. It starts hidden, to be placed first.
pub fn floating<'a>(app: &'a AppHandle, label: &str) -> WebviewWindowBuilder<'a, Wry, AppHandle> {
    builder(app, label)
        .decorations(false)
        .transparent(true)
        .shadow(false)
        // GTK makes a window that is not resizable at least 200 px each way.
        .resizable(cfg!(target_os = "linux"))
        .maximizable(false)
        .always_on_top(true)
        .skip_taskbar(true)
        .visible_on_all_workspaces(true)
        .accept_first_mouse(true)
        .visible(false)
}

/// The labels of the windows that are on screen. A panel that is being kept ready is not.
pub fn visible(app: &AppHandle) -> Vec<String> {
    let mut windows = app.webview_windows();
    windows.retain(|_, window| {
        window.is_visible().unwrap_or(false) || window.is_minimized().unwrap_or(false)
    });
    windows.into_keys().collect()
}

fn is_ours(url: &Url) -> bool {
    url.scheme() == "tauri" || url.host_str() == Some("tauri.localhost")
}

/// Tauri's settings, with the pages that were built into the program.
pub fn context() -> tauri::Context {
    #[cfg_attr(not(debug_assertions), expect(unused_mut))]
    let mut context = tauri::generate_context!();
    #[cfg(debug_assertions)]
    if let Some(folder) = std::env::var_os("FREEBOARD_UI") {
        context.set_assets(Box::new(folder::Folder(folder.into())));
    }
    context
}

/// A debug build reads the pages from the folder in `FREEBOARD_UI`, so that work on them needs no
/// Rust build.
#[cfg(debug_assertions)]
mod folder {
    use std::borrow::Cow;

    use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};

    /// Pages that are read from a folder.
    pub struct Folder(pub std::path::PathBuf);

    impl tauri::Assets<tauri::Wry> for Folder {
        fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
            std::fs::read(self.0.join(key.as_ref().trim_start_matches('/')))
                .ok()
                .map(Cow::Owned)
        }

        fn iter(&self) -> Box<AssetsIter<'_>> {
            Box::new(std::iter::empty())
        }

        fn csp_hashes(&self, _page: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
            Box::new(std::iter::empty())
        }
    }
}
