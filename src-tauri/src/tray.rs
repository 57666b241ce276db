//! The tray icon itself. It changes only what differs from what it last showed.

use std::cell::RefCell;
use std::sync::Mutex;

use anyhow::Result;
use freeboard_core::text::escape_markup;
use tauri::menu::{
    CheckMenuItem, IsMenuItem, Menu, MenuEvent, MenuItem, MenuItemKind, PredefinedMenuItem,
};
use tauri::tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Wry};

use crate::icon::Face;
use crate::menu::{self, Command, Entry};
use crate::place::Area;
use crate::screen::{self, Screen};
use crate::state::AppState;
use crate::switches::Switch;
use crate::task::{report, spawn};
use crate::window::{self, Route};
use crate::{actions, panel};

const ID: &str = "freeboard";

/// What the tray last showed.
#[derive(Default)]
struct Shown {
    face: Option<Face>,
    tooltip: String,
    entries: Vec<Entry>,
    items: Vec<MenuItemKind<Wry>>,
}

/// Where a Linux tray last said that the icon was clicked.
static LAST_CLICK: Mutex<Option<Area>> = Mutex::new(None);

thread_local! {
    static SHOWN: RefCell<Shown> = RefCell::default();
}

/// Puts the icon in the tray, with an empty menu.
pub fn create(app: &AppHandle) -> Result<()> {
    let builder = TrayIconBuilder::with_id(ID)
        .icon(Face::Empty.image())
        .menu(&Menu::new(app)?)
        .show_menu_on_left_click(false)
        .on_menu_event(chosen)
        .on_tray_icon_event(clicked);
    // Linux shows no tooltip without a title; macOS would draw one in the menu bar.
    let builder = if cfg!(target_os = "linux") {
        builder.title("Freeboard")
    } else {
        builder
    };
    builder.build(app)?;
    Ok(())
}

/// Whether the desktop shows the icon. On Linux it can be created with nothing there to show it.
pub fn is_visible(app: &AppHandle) -> bool {
    #[cfg(target_os = "linux")]
    let hosted = has_host().unwrap_or(false);
    #[cfg(not(target_os = "linux"))]
    let hosted = true;
    hosted && app.tray_by_id(ID).is_some()
}

#[cfg(target_os = "linux")]
fn has_host() -> zbus::Result<bool> {
    let bus = zbus::blocking::fdo::DBusProxy::new(&zbus::blocking::Connection::session()?)?;
    Ok(bus.name_has_owner("org.kde.StatusNotifierWatcher".try_into()?)?)
}

/// Where the icon is, as nearly as the system tells.
pub fn anchor(app: &AppHandle) -> Result<Area> {
    let screens = screen::all(app)?;
    // Under Wayland the pointer is known only while it is over one of the app's windows.
    if std::env::var_os("WAYLAND_DISPLAY").is_some() && cfg!(target_os = "linux") {
        let corner = screens.first().map(Screen::tray_corner);
        return Ok(LAST_CLICK.lock().unwrap().or(corner).unwrap_or_default());
    }
    let pointer = screen::pointer(app).unwrap_or_default();
    let icon = app
        .tray_by_id(ID)
        .and_then(|tray| tray.rect().ok().flatten())
        .map(|rect| {
            let at = rect.position.to_physical(1.0);
            let size = rect.size.to_physical(1.0);
            Area {
                x: at.x,
                y: at.y,
                width: size.width,
                height: size.height,
            }
        });
    let screen = screen::nearest(&screens, pointer)?;
    Ok(icon.and_then(|icon| screen.icon(icon)).unwrap_or(pointer))
}

/// Why the icon is not shown, and what would show it. `desktop` is XDG_CURRENT_DESKTOP.
pub fn absence(desktop: &str) -> &'static str {
    if desktop.split(':').any(|name| name == "GNOME") {
        "GNOME shows tray icons only with the AppIndicator extension. Install \
         `gnome-shell-extension-appindicator`, log in again, and turn it on in Extensions."
    } else {
        "The icon needs a StatusNotifier tray. Add one to your panel or bar, and the icon appears."
    }
}

/// Shows the latest snapshot in the icon, its tooltip and its menu.
pub fn redraw(app: &AppHandle) -> tauri::Result<()> {
    let Some(tray) = app.tray_by_id(ID) else {
        return Ok(());
    };
    app.run_on_main_thread(move || report(SHOWN.with_borrow_mut(|shown| shown.update(&tray))))
}

impl Shown {
    fn update(&mut self, tray: &TrayIcon) -> Result<()> {
        let state = AppState::of(tray.app_handle());
        let snapshot = state.snapshot();
        let face = Face::of(&snapshot);
        if self.face != Some(face) {
            // This fails on Windows while Explorer is away, and is then tried again.
            tray.set_icon(Some(face.image()))?;
            self.face = Some(face);
        }
        let tooltip = menu::tooltip(&snapshot);
        if self.tooltip != tooltip {
            // A StatusNotifier tooltip is markup.
            tray.set_tooltip(Some(if cfg!(target_os = "linux") {
                escape_markup(&tooltip)
            } else {
                tooltip.clone()
            }))?;
            self.tooltip = tooltip;
        }
        self.set_menu(tray, menu::entries(&snapshot, state.switches()))
    }

    /// Shows these entries. Replacing a menu closes it under the pointer, so one of the same shape
    /// is only relabelled.
    fn set_menu(&mut self, tray: &TrayIcon, entries: Vec<Entry>) -> Result<()> {
        if self.entries.iter().map(id).eq(entries.iter().map(id)) {
            for ((item, old), new) in self.items.iter().zip(&self.entries).zip(&entries) {
                match (item, new) {
                    (MenuItemKind::MenuItem(item), Entry::Heading(text) | Entry::Item(_, text))
                        if old != new =>
                    {
                        item.set_text(text)?;
                    }
                    // A click moves the tick by itself, even if the change then fails.
                    (MenuItemKind::Check(item), Entry::Switch(_, _, on))
                        if item.is_checked()? != *on =>
                    {
                        item.set_checked(*on)?;
                    }
                    _ => {}
                }
            }
        } else {
            let app = tray.app_handle();
            self.items = entries
                .iter()
                .map(|entry| item(app, entry))
                .collect::<tauri::Result<_>>()?;
            let items: Vec<_> = self
                .items
                .iter()
                .map(|item| item as &dyn IsMenuItem<Wry>)
                .collect();
            tray.set_menu(Some(Menu::with_items(app, &items)?))?;
        }
        self.entries = entries;
        Ok(())
    }
}

/// An entry's id in the menu. For a command it is that command's JSON.
fn id(entry: &Entry) -> String {
    match entry {
        Entry::Item(command, _) | Entry::Switch(command, ..) => {
            serde_json::json!(command).to_string()
        }
        Entry::Heading(_) => "heading".into(),
        Entry::Separator => "separator".into(),
    }
}

fn item(app: &AppHandle, entry: &Entry) -> tauri::Result<MenuItemKind<Wry>> {
    let shortcut = None::<&str>;
    Ok(match entry {
        Entry::Heading(text) => MenuItem::new(app, text, false, shortcut)?.kind(),
        Entry::Item(_, text) => MenuItem::with_id(app, id(entry), text, true, shortcut)?.kind(),
        Entry::Switch(_, text, on) => {
            CheckMenuItem::with_id(app, id(entry), text, true, *on, shortcut)?.kind()
        }
        Entry::Separator => PredefinedMenuItem::separator(app)?.kind(),
    })
}

/// Does what the user chose in the menu.
fn chosen(app: &AppHandle, event: MenuEvent) {
    let Ok(command) = serde_json::from_str(event.id.as_ref()) else {
        return;
    };
    spawn(app, move |app| {
        let now = AppState::of(app).switches();
        match command {
            Command::Session(id) => window::open(app, Route::Session { id }),
            Command::Compact(id) => actions::compact_and_tell(app, &id),
            Command::CompactInstantly(id) => actions::compact_instantly(app, &id),
            Command::Check => panel::open(app, anchor(app)?),
            Command::Open => window::open(app, Route::Home),
            Command::Popout => actions::flip(app, Switch::Popout, !now.popout),
            Command::Pause => actions::flip(app, Switch::Paused, !now.paused),
            Command::Login => actions::flip(app, Switch::Login, !now.login),
            Command::Quit => {
                app.exit(0);
                Ok(())
            }
        }
    });
}

/// Opens or closes the panel at a left click.
fn clicked(tray: &TrayIcon, event: TrayIconEvent) {
    if let TrayIconEvent::Click {
        button: MouseButton::Left,
        button_state: MouseButtonState::Up,
        position,
        ..
    } = event
    {
        // Under XWayland the pointer's place is stale, so the host's word comes first. Some hosts
        // send zeros.
        if cfg!(target_os = "linux") && position.x + position.y != 0.0 {
            let click = Area::point(position.x, position.y);
            *LAST_CLICK.lock().unwrap() = Some(click);
            spawn(tray.app_handle(), move |app| panel::toggle(app, click));
        } else {
            spawn(tray.app_handle(), |app| panel::toggle(app, anchor(app)?));
        }
    }
}

#[test]
fn gnome_is_told_of_its_extension() {
    assert!(absence("ubuntu:GNOME").contains("AppIndicator") && !absence("sway").contains("GNOME"));
}
