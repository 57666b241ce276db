//! The tray icon itself. It changes only what differs from what it last showed.

use std::cell::RefCell;

use anyhow::Result;
use freeboard_core::text::escape_markup;
use tauri::menu::{CheckMenuItem, IsMenuItem, Menu, MenuEvent, MenuItem, MenuItemKind, PredefinedMenuItem};
use tauri::tray::{MouseButton, MouseButtonState, TrayIcon, TrayIconBuilder, TrayIconEvent};
use tauri::{AppHandle, Wry};

use crate::desk::{self, Desk, Switch};
use crate::icon::Face;
use crate::menu::{self, Command, Entry};
use crate::place::Area;
use crate::window::{self, Route};
use crate::{panel, report, spawn};

const ID: &str = "freeboard";

#[derive(Default)]
struct Shown {
    face: Option<Face>,
    tooltip: String,
    entries: Vec<Entry>,
    items: Vec<MenuItemKind<Wry>>,
}

thread_local! {
    static SHOWN: RefCell<Shown> = RefCell::default();
}

pub fn create(app: &AppHandle) -> Result<()> {
    let builder = TrayIconBuilder::with_id(ID)
        .icon(Face::Empty.image())
        .menu(&Menu::new(app)?)
        .show_menu_on_left_click(false)
        .on_menu_event(chosen)
        .on_tray_icon_event(clicked);
    // Linux shows no tooltip without a title; macOS would draw one in the menu bar.
    let builder = if cfg!(target_os = "linux") { builder.title("Freeboard") } else { builder };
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

/// Where the icon is, or the pointer where the system does not say.
pub fn anchor(app: &AppHandle) -> Area {
    match app.tray_by_id(ID).and_then(|tray| tray.rect().ok().flatten()) {
        Some(rect) => {
            let (at, size) = (rect.position.to_physical(1.0), rect.size.to_physical(1.0));
            Area { x: at.x, y: at.y, width: size.width, height: size.height }
        }
        None => app.cursor_position().map(|at| Area::point(at.x, at.y)).unwrap_or_default(),
    }
}

pub fn redraw(app: &AppHandle) -> tauri::Result<()> {
    let Some(tray) = app.tray_by_id(ID) else { return Ok(()) };
    app.run_on_main_thread(move || report(SHOWN.with_borrow_mut(|shown| shown.update(&tray))))
}

impl Shown {
    fn update(&mut self, tray: &TrayIcon) -> Result<()> {
        let desk = Desk::of(tray.app_handle());
        let snapshot = desk.snapshot();
        let face = Face::of(&snapshot);
        if self.face.replace(face) != Some(face) {
            tray.set_icon(Some(face.image()))?;
        }
        let tooltip = menu::tooltip(&snapshot);
        if self.tooltip != tooltip {
            // A StatusNotifier tooltip is markup.
            tray.set_tooltip(Some(if cfg!(target_os = "linux") { escape_markup(&tooltip) } else { tooltip.clone() }))?;
            self.tooltip = tooltip;
        }
        self.set_menu(tray, menu::entries(&snapshot, desk.switches()))
    }

    /// Replacing a menu closes it under the pointer, so one of the same shape is relabelled.
    fn set_menu(&mut self, tray: &TrayIcon, entries: Vec<Entry>) -> Result<()> {
        if self.entries.iter().map(id).eq(entries.iter().map(id)) {
            for ((item, old), new) in self.items.iter().zip(&self.entries).zip(&entries) {
                match (item, new) {
                    (MenuItemKind::MenuItem(item), Entry::Heading(text) | Entry::Item(_, text)) if old != new => {
                        item.set_text(text)?;
                    }
                    // A click moves the tick by itself, even if the change then fails.
                    (MenuItemKind::Check(item), Entry::Switch(_, _, on)) if item.is_checked()? != *on => {
                        item.set_checked(*on)?;
                    }
                    _ => {}
                }
            }
        } else {
            let app = tray.app_handle();
            self.items = entries.iter().map(|entry| item(app, entry)).collect::<tauri::Result<_>>()?;
            let items: Vec<_> = self.items.iter().map(|item| item as &dyn IsMenuItem<Wry>).collect();
            tray.set_menu(Some(Menu::with_items(app, &items)?))?;
        }
        self.entries = entries;
        Ok(())
    }
}

fn id(entry: &Entry) -> String {
    match entry {
        Entry::Item(command, _) | Entry::Switch(command, ..) => serde_json::json!(command).to_string(),
        Entry::Heading(_) => "heading".into(),
        Entry::Separator => "separator".into(),
    }
}

fn item(app: &AppHandle, entry: &Entry) -> tauri::Result<MenuItemKind<Wry>> {
    let shortcut = None::<&str>;
    Ok(match entry {
        Entry::Heading(text) => MenuItem::new(app, text, false, shortcut)?.kind(),
        Entry::Item(_, text) => MenuItem::with_id(app, id(entry), text, true, shortcut)?.kind(),
        Entry::Switch(_, text, on) => CheckMenuItem::with_id(app, id(entry), text, true, *on, shortcut)?.kind(),
        Entry::Separator => PredefinedMenuItem::separator(app)?.kind(),
    })
}

fn chosen(app: &AppHandle, event: MenuEvent) {
    let Ok(command) = serde_json::from_str(event.id.as_ref()) else { return };
    spawn(app, move |app| {
        let now = Desk::of(app).switches();
        match command {
            Command::Session(id) => window::open(app, Route::Session { id }),
            Command::Check => panel::open(app, anchor(app)),
            Command::Open => window::open(app, Route::Home),
            Command::Popout => desk::flip(app, Switch::Popout, !now.popout),
            Command::Pause => desk::flip(app, Switch::Paused, !now.paused),
            Command::Login => desk::flip(app, Switch::Login, !now.login),
            Command::Quit => {
                app.exit(0);
                Ok(())
            }
        }
    });
}

fn clicked(tray: &TrayIcon, event: TrayIconEvent) {
    if let TrayIconEvent::Click { button: MouseButton::Left, button_state: MouseButtonState::Up, position, .. } = event
    {
        // Under XWayland the pointer's place is stale, so the host's word comes first. Some hosts send zeros.
        let told = (cfg!(target_os = "linux") && position.x + position.y != 0.0).then_some(position);
        spawn(tray.app_handle(), move |app| {
            panel::toggle(app, told.map_or_else(|| anchor(app), |at| Area::point(at.x, at.y)))
        });
    }
}
