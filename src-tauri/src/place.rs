//! Where floating windows go. Any unit will do, so long as one call uses one.

use serde::{Deserialize, Serialize};

/// A rectangle on the desktop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Area {
    /// Its left edge.
    pub x: i32,
    /// Its top edge.
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Area {
    /// An area with no size.
    pub fn point(x: f64, y: f64) -> Self {
        Self {
            x: x as i32,
            y: y as i32,
            width: 0,
            height: 0,
        }
    }

    fn centre(self) -> (i32, i32) {
        (
            self.x.saturating_add(self.width / 2),
            self.y.saturating_add(self.height / 2),
        )
    }

    /// How far the middle of `other` lies outside this area.
    pub fn distance(self, other: Self) -> u32 {
        let (x, y) = other.centre();
        let across = x.abs_diff(x.clamp(self.x, self.x + self.width));
        across.saturating_add(y.abs_diff(y.clamp(self.y, self.y + self.height)))
    }

    /// Moved as little as will put it inside `screen`, `margin` from the edges.
    fn within(self, screen: Self, margin: i32) -> Self {
        let x = self
            .x
            .min(screen.x + screen.width - self.width - margin)
            .max(screen.x + margin);
        let y = self
            .y
            .min(screen.y + screen.height - self.height - margin)
            .max(screen.y + margin);
        Self { x, y, ..self }
    }

    /// Moved onto the nearest of `screens`, if it is not on one.
    pub fn on_screen(self, screens: &[Self]) -> Self {
        screens
            .iter()
            .min_by_key(|screen| screen.distance(self))
            .map_or(self, |screen| self.within(*screen, 0))
    }

    /// A window of this size by this anchor: below one in the top half of the screen, else above.
    /// Where the screen is too short for that, it stands to one side of the anchor and not over it.
    pub fn beside(self, (width, height): (i32, i32), screen: Self, gap: i32) -> Self {
        let (middle, level) = self.centre();
        let y = if level < screen.centre().1 {
            self.y + self.height + gap
        } else {
            self.y - height - gap
        };
        let window = Self {
            x: middle - width / 2,
            y,
            width,
            height,
        }
        .within(screen, gap);
        if window.distance(self) > 0 {
            return window;
        }
        let x = if middle < screen.centre().0 {
            self.x + self.width + gap
        } else {
            self.x - width - gap
        };
        Self { x, ..window }.within(screen, gap)
    }

    /// A square near this screen's top right corner, clear of a maximised window's buttons.
    pub fn corner(self, side: i32) -> Self {
        Self {
            x: self.x + self.width - side * 3 / 2,
            y: self.y + side * 3 / 2,
            width: side,
            height: side,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCREEN: Area = Area {
        x: 0,
        y: 36,
        width: 1024,
        height: 564,
    };

    #[test]
    fn the_panel_opens_by_the_icon_wherever_the_bar_is() {
        let opens = |x, y| {
            let panel = Area::point(x, y).beside((360, 300), SCREEN, 8);
            (panel.x, panel.y)
        };
        assert_eq!(opens(1006.0, 18.0), (656, 44));
        assert_eq!(opens(500.0, 620.0), (320, 292));
    }

    #[test]
    fn a_tall_panel_does_not_cover_the_popout() {
        let popout = Area {
            x: 940,
            y: 280,
            width: 56,
            height: 56,
        };
        assert_eq!(
            popout.beside((360, 500), SCREEN, 8),
            Area {
                x: 572,
                y: 92,
                width: 360,
                height: 500
            }
        );
    }

    #[test]
    fn the_popout_comes_back_when_its_monitor_goes() {
        let second = Area {
            x: -1920,
            y: 0,
            width: 1920,
            height: 1080,
        };
        let popout = Area {
            x: -700,
            y: 900,
            width: 56,
            height: 56,
        };
        assert_eq!(popout.on_screen(&[SCREEN, second]), popout);
        assert_eq!(
            popout.on_screen(&[SCREEN]),
            Area {
                x: 0,
                y: 544,
                ..popout
            }
        );
    }
}
