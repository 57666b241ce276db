//! The monitors, the pointer and windows, all in one unit.
//!
//! That is pixels, except on macOS. There Tauri's "physical" figures are points times the scale of
//! whichever monitor they came from, so those of two monitors overlap; only points make one space.

use anyhow::{Context, Result};
use tauri::{
    AppHandle, LogicalPosition, LogicalSize, PhysicalPosition, PhysicalSize, WebviewWindow,
};

use crate::place::Area;

/// Whether the unit is points, and not pixels.
const IN_POINTS: bool = cfg!(target_os = "macos");

/// One monitor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Screen {
    /// All of it.
    pub whole: Area,
    /// The part that docks and task bars leave free.
    pub free: Area,
    scale: f64,
    in_points: bool,
}

impl Screen {
    fn new(whole: Area, free: Area, scale: f64, in_points: bool) -> Self {
        let ours = |area| from_physical(area, scale, in_points);
        Self {
            whole: ours(whole),
            free: ours(free),
            scale,
            in_points,
        }
    }

    /// A length that is given in points, in the unit of this module.
    pub fn length(&self, points: f64) -> i32 {
        (if self.in_points {
            points
        } else {
            points * self.scale
        })
        .ceil() as i32
    }

    /// The icon's rectangle, as the system gives it. macOS has a copy of the icon on each monitor
    /// and does not say which it measured, so the figure is used only if it lies on this one.
    pub fn icon(&self, physical: Area) -> Option<Area> {
        let icon = from_physical(physical, self.scale, self.in_points);
        let is_on_another = self.in_points && self.whole.distance(icon) > 0;
        (!is_on_another).then_some(icon)
    }

    /// Where a tray usually is: at the right end of the deeper bar, or at the top.
    pub fn tray_corner(&self) -> Area {
        let Self { whole, free, .. } = *self;
        let below = whole.y + whole.height - (free.y + free.height) > free.y - whole.y;
        Area {
            x: free.x + free.width,
            y: if below { free.y + free.height } else { free.y },
            width: 0,
            height: 0,
        }
    }
}

fn from_physical(area: Area, scale: f64, in_points: bool) -> Area {
    let ours = |figure: i32| {
        if in_points {
            (f64::from(figure) / scale).round() as i32
        } else {
            figure
        }
    };
    Area {
        x: ours(area.x),
        y: ours(area.y),
        width: ours(area.width),
        height: ours(area.height),
    }
}

fn area(at: PhysicalPosition<i32>, size: PhysicalSize<u32>) -> Area {
    Area {
        x: at.x,
        y: at.y,
        width: size.width as i32,
        height: size.height as i32,
    }
}

/// Every monitor.
pub fn all(app: &AppHandle) -> Result<Vec<Screen>> {
    let screen = |monitor: &tauri::Monitor| {
        let free = area(monitor.work_area().position, monitor.work_area().size);
        Screen::new(
            area(*monitor.position(), *monitor.size()),
            free,
            monitor.scale_factor(),
            IN_POINTS,
        )
    };
    Ok(app.available_monitors()?.iter().map(screen).collect())
}

/// The monitor that an area is on, or is nearest to.
pub fn nearest(screens: &[Screen], to: Area) -> Result<Screen> {
    screens
        .iter()
        .copied()
        .min_by_key(|screen| screen.whole.distance(to))
        .context("there is no monitor")
}

/// Where the pointer is. macOS gives that at the first monitor's scale, wherever it is.
pub fn pointer(app: &AppHandle) -> Result<Area> {
    let at = app.cursor_position()?;
    let first = app.primary_monitor()?;
    Ok(from_physical(
        Area::point(at.x, at.y),
        first.map_or(1.0, |monitor| monitor.scale_factor()),
        IN_POINTS,
    ))
}

/// Where a window is.
pub fn area_of(window: &WebviewWindow) -> Result<Area> {
    Ok(from_physical(
        area(window.outer_position()?, window.inner_size()?),
        window.scale_factor()?,
        IN_POINTS,
    ))
}

/// Moves and sizes a window.
pub fn put(
    window: &WebviewWindow,
    Area {
        x,
        y,
        width,
        height,
    }: Area,
) -> Result<()> {
    if IN_POINTS {
        // AppKit resizes about the bottom left corner.
        window.set_size(LogicalSize::new(width, height))?;
        window.set_position(LogicalPosition::new(x, y))?;
    } else {
        // A move to a monitor of another scale changes the size.
        window.set_position(PhysicalPosition::new(x, y))?;
        window.set_size(PhysicalSize::new(width, height))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn rectangle(x: i32, y: i32, width: i32, height: i32) -> Area {
        Area {
            x,
            y,
            width,
            height,
        }
    }

    #[test]
    fn a_retina_laptop_and_a_plain_monitor_do_not_overlap() {
        let laptop = Screen::new(
            rectangle(0, 0, 3024, 1964),
            rectangle(0, 74, 3024, 1890),
            2.0,
            true,
        );
        let monitor = Screen::new(
            rectangle(1512, 0, 1920, 1080),
            rectangle(1512, 25, 1920, 1055),
            1.0,
            true,
        );
        let pointer = from_physical(Area::point(2436.0, 30.0), 2.0, true);
        let screen = nearest(&[monitor, laptop], pointer).unwrap();
        assert_eq!((screen, screen.length(372.0)), (laptop, 372));
        assert_eq!(
            laptop.icon(rectangle(2400, 0, 72, 74)),
            Some(rectangle(1200, 0, 36, 37))
        );
        assert_eq!(laptop.icon(rectangle(3200, 0, 36, 24)), None);
    }

    #[test]
    fn elsewhere_lengths_grow_with_the_scale() {
        let screen = Screen::new(
            rectangle(0, 0, 2880, 1620),
            rectangle(0, 0, 2880, 1548),
            1.5,
            false,
        );
        assert_eq!((screen.free.width, screen.length(372.0)), (2880, 558));
    }

    #[test]
    fn the_tray_is_taken_to_be_on_the_deeper_bar() {
        let corner = |free| Screen::new(rectangle(0, 0, 1280, 860), free, 1.0, false).tray_corner();
        assert_eq!(
            corner(rectangle(0, 32, 1280, 828)),
            rectangle(1280, 32, 0, 0)
        );
        assert_eq!(
            corner(rectangle(0, 0, 1280, 816)),
            rectangle(1280, 816, 0, 0)
        );
    }
}
