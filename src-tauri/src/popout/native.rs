//! The popout as a bare X11 window. No window manager handles it, so it never has the focus and
//! stays above full-screen windows on every workspace.

use std::cell::{Cell, RefCell};
use std::f64::consts::{FRAC_PI_2, TAU};
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use freeboard_core::snapshot::Risk;
use gtk::prelude::*;
use gtk::{cairo, gdk, glib};
use tauri::AppHandle;

use super::{SIDE, TITLE};
use crate::icon::{self, Colour};
use crate::place::Area;
use crate::state::AppState;
use crate::task::{report, spawn};
use crate::view_model::Dial;

/// A press that moves further than this is a drag.
const SLOP: f64 = 4.0;
/// How long the tick is shown after a check that found nothing.
const ALL_CLEAR: Duration = Duration::from_millis(1500);
/// The colour of the part of the ring that is not filled.
const TRACK: Colour = [0x3a, 0x3f, 0x47];
const RING_RADIUS: f64 = 22.0;
const RING_WIDTH: f64 = 4.0;
/// The three points of the tick, from the button's middle.
const TICK: [(f64, f64); 3] = [(-8.0, 0.0), (-2.0, 6.0), (8.0, -6.0)];
/// The size of the figure, and of one with three digits.
const FONT_SIZE: f64 = 13.0;
const SMALL_FONT_SIZE: f64 = 11.0;

struct Button {
    window: gtk::Window,
    dial: RefCell<Dial>,
    all_clear: Cell<bool>,
    /// Where in the button it is held.
    grip: Cell<(f64, f64)>,
    dragged: Cell<bool>,
}

thread_local! {
    /// Made once and then shown or hidden: hidden, it costs next to nothing.
    static BUTTON: RefCell<Option<Rc<Button>>> = const { RefCell::new(None) };
}

/// Shows or hides the popout, so that it is `out` or not. It gives false where the display is not
/// X11.
pub fn sync(app: &AppHandle, out: bool, saved: Option<Area>) -> Result<bool> {
    let (answer, is_x11) = std::sync::mpsc::channel();
    let handle = app.clone();
    app.run_on_main_thread(move || {
        let x11 = gdk::Display::default().is_some_and(|display| display.backend().is_x11());
        answer.send(x11).ok();
        if out && x11 {
            let button = BUTTON
                .with_borrow_mut(|held| held.get_or_insert_with(|| Button::new(&handle)).clone());
            button.show(&handle, saved);
        } else {
            with_button(|button| button.window.hide());
        }
    })?;
    Ok(is_x11.recv()?)
}

/// Shows the latest snapshot on the popout, if there is one.
pub fn redraw(app: &AppHandle) -> tauri::Result<()> {
    let handle = app.clone();
    app.run_on_main_thread(move || with_button(|button| button.update(&handle)))
}

fn with_button(action: impl FnOnce(&Button)) {
    if let Some(button) = BUTTON.with_borrow(Clone::clone) {
        action(&button);
    }
}

impl Button {
    fn new(app: &AppHandle) -> Rc<Self> {
        let window = gtk::Window::new(gtk::WindowType::Popup);
        window.set_title(TITLE);
        window.set_size_request(SIDE, SIDE);
        window.set_app_paintable(true);
        // Compositors draw no square shadow under this type.
        window.set_type_hint(gdk::WindowTypeHint::Dnd);
        window.add_events(
            gdk::EventMask::BUTTON_PRESS_MASK
                | gdk::EventMask::BUTTON_RELEASE_MASK
                | gdk::EventMask::BUTTON1_MOTION_MASK,
        );
        // Cut round, so that the corners take no clicks and are not black without a compositor.
        window.shape_combine_region(Some(&disc()));
        if let Some(screen) = GtkWindowExt::screen(&window) {
            window.set_visual(screen.rgba_visual().as_ref());
            screen.connect_monitors_changed(|_| {
                with_button(|button| _ = button.move_to(button.area()))
            });
        }
        window.connect_draw(|_, canvas| {
            with_button(|button| report(button.draw(canvas)));
            glib::Propagation::Stop
        });
        window.connect_button_press_event(|_, press| {
            with_button(|button| button.grip.set(press.position()));
            glib::Propagation::Stop
        });
        window.connect_motion_notify_event(|_, motion| {
            with_button(|button| button.drag(motion));
            glib::Propagation::Stop
        });
        let app = app.clone();
        window.connect_button_release_event(move |_, release| {
            with_button(|button| button.release(&app, release.button()));
            glib::Propagation::Stop
        });
        Rc::new(Self {
            window,
            dial: RefCell::default(),
            all_clear: Cell::default(),
            grip: Cell::default(),
            dragged: Cell::default(),
        })
    }

    fn show(&self, app: &AppHandle, saved: Option<Area>) {
        self.update(app);
        self.move_to(
            saved
                .or(self.screens().first().map(|screen| screen.corner(SIDE)))
                .unwrap_or_default(),
        );
        self.window.show();
    }

    fn update(&self, app: &AppHandle) {
        let dial = Dial::of(&AppState::of(app).snapshot());
        if *self.dial.borrow() != dial {
            self.window.set_tooltip_text(Some(&dial.description));
            self.dial.replace(dial);
            self.window.queue_draw();
        }
    }

    fn screens(&self) -> Vec<Area> {
        let display = self.window.display();
        let free = (0..display.n_monitors())
            .filter_map(|index| display.monitor(index))
            .map(|one| one.workarea());
        free.map(|free| Area {
            x: free.x(),
            y: free.y(),
            width: free.width(),
            height: free.height(),
        })
        .collect()
    }

    fn area(&self) -> Area {
        let (x, y) = self.window.position();
        Area {
            x,
            y,
            width: SIDE,
            height: SIDE,
        }
    }

    fn move_to(&self, place: Area) -> Area {
        let place = place.on_screen(&self.screens());
        self.window.move_(place.x, place.y);
        place
    }

    fn drag(&self, motion: &gdk::EventMotion) {
        let (grip_x, grip_y) = self.grip.get();
        let (x, y) = motion.position();
        let (root_x, root_y) = motion.root();
        // The tooltip makes GTK report the pointer with no button down too.
        let held = motion.state().contains(gdk::ModifierType::BUTTON1_MASK);
        if held && (self.dragged.get() || (x - grip_x).hypot(y - grip_y) > SLOP) {
            self.dragged.set(true);
            self.window
                .move_((root_x - grip_x) as i32, (root_y - grip_y) as i32);
        }
    }

    fn release(&self, app: &AppHandle, mouse_button: u32) {
        if self.dragged.take() {
            let place = self.move_to(self.area());
            return spawn(app, move |app| super::remember(app, place));
        }
        let Area { x, y, .. } = self.area();
        let scale = self.window.scale_factor();
        let anchor = Area {
            x: x * scale,
            y: y * scale,
            width: SIDE * scale,
            height: SIDE * scale,
        };
        spawn(app, move |app| {
            if super::pressed(app, anchor, mouse_button == gdk::BUTTON_PRIMARY)? {
                app.run_on_main_thread(|| {
                    show_all_clear(true);
                    glib::timeout_add_local_once(ALL_CLEAR, || show_all_clear(false));
                })?;
            }
            Ok(())
        });
    }

    fn draw(&self, canvas: &cairo::Context) -> Result<(), cairo::Error> {
        let dial = self.dial.borrow();
        let middle = f64::from(SIDE) / 2.0;
        let pen = |colour: Colour| {
            let [red, green, blue] = colour.map(|channel| f64::from(channel) / 255.0);
            canvas.set_source_rgb(red, green, blue);
        };
        let ring = |share: f64| {
            canvas.arc(
                middle,
                middle,
                RING_RADIUS,
                -FRAC_PI_2,
                share * TAU - FRAC_PI_2,
            );
            canvas.stroke()
        };
        canvas.set_line_width(RING_WIDTH);
        canvas.set_line_cap(cairo::LineCap::Round);
        canvas.set_line_join(cairo::LineJoin::Round);
        pen(icon::INK);
        canvas.arc(middle, middle, middle - 0.5, 0.0, TAU);
        canvas.fill()?;
        pen(TRACK);
        ring(1.0)?;
        if let Some(risk) = dial.risk {
            pen(icon::colour(risk));
            ring(dial.percent.min(100) as f64 / 100.0)?;
        }
        if self.all_clear.get() {
            pen(icon::colour(Risk::Ok));
            for (across, down) in TICK {
                canvas.line_to(middle + across, middle + down);
            }
            return canvas.stroke();
        }
        pen(icon::WHITE);
        canvas.select_font_face(
            "sans-serif",
            cairo::FontSlant::Normal,
            cairo::FontWeight::Bold,
        );
        canvas.set_font_size(if dial.percent < 100 {
            FONT_SIZE
        } else {
            SMALL_FONT_SIZE
        });
        let text = canvas.text_extents(&dial.text)?;
        canvas.move_to(
            middle - text.width() / 2.0 - text.x_bearing(),
            middle - text.height() / 2.0 - text.y_bearing(),
        );
        canvas.show_text(&dial.text)
    }
}

fn show_all_clear(shown: bool) {
    with_button(|button| {
        button.all_clear.set(shown);
        button.window.queue_draw();
    });
}

/// The button's round outline, as one rectangle for each row of pixels.
fn disc() -> cairo::Region {
    let radius = f64::from(SIDE) / 2.0;
    let row = |y: i32| {
        let half = (radius.powi(2) - (f64::from(y) + 0.5 - radius).powi(2))
            .sqrt()
            .ceil() as i32;
        cairo::RectangleInt::new(SIDE / 2 - half, y, half * 2, 1)
    };
    cairo::Region::create_rectangles(&(0..SIDE).map(row).collect::<Vec<_>>())
}
