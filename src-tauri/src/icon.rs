//! The tray icon: a tank that fills. Each state has a mark of its own, so that colour is never the
//! only sign.

use freeboard_core::snapshot::{Risk, Snapshot};
use tauri::image::Image;
use tiny_skia::{
    FillRule, LineCap, Paint, Path, PathBuilder, Pixmap, Stroke, StrokeDash, Transform,
};

/// The tank is this many units high, and the icon is drawn again only when the level passes one.
const LEVELS: u64 = 12;
/// An emptier tank is drawn at this level, so that it can be seen.
const LOWEST_LEVEL: u64 = 2;
/// The side of the square that the icon is drawn in. All the figures of the drawing are in these
/// units.
const UNITS: f32 = 20.0;
/// Windows scales tray icons down crudely, so it gets a size that halves to its own.
const PIXELS: u32 = if cfg!(windows) { 32 } else { 60 };

/// Red, green and blue.
pub type Colour = [u8; 3];
/// The outline of a tank with nothing to show.
pub const GREY: Colour = [0xa9, 0xb1, 0xbb];
/// The dark ground.
pub const INK: Colour = [0x1d, 0x20, 0x25];
/// Marks and figures on that ground.
pub const WHITE: Colour = [0xff; 3];

/// The colour of a level of risk.
pub fn colour(risk: Risk) -> Colour {
    match risk {
        Risk::Ok => [0x4c, 0xc4, 0x7f],
        Risk::Warning => [0xf0, 0xb1, 0x3c],
        Risk::Critical => [0xff, 0x6b, 0x6b],
    }
}

/// What the icon shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Face {
    /// No session counts.
    Empty,
    /// Watching has failed.
    Blind,
    /// A session stands still until the user comes, and none is short of room.
    Calling,
    /// The worst session, with how many of the tank's levels it fills.
    Gauge { risk: Risk, level: u64 },
}

impl Face {
    /// The face that a snapshot calls for.
    pub fn of(snapshot: &Snapshot) -> Self {
        let is_filling = snapshot.worst().is_some_and(|worst| worst.at_risk());
        if !is_filling && snapshot.needy().any(|(_, kind)| kind.is_standstill()) {
            return Self::Calling;
        }
        match snapshot.worst() {
            // A known danger outranks not knowing the rest.
            Some(worst) if worst.at_risk() || !snapshot.blind => Self::Gauge {
                risk: worst.risk,
                level: (worst.percent * LEVELS)
                    .div_ceil(100)
                    .clamp(LOWEST_LEVEL, LEVELS),
            },
            _ if snapshot.blind => Self::Blind,
            _ => Self::Empty,
        }
    }

    /// Draws the face.
    pub fn image(self) -> Image<'static> {
        let mut canvas = Canvas(Pixmap::new(PIXELS, PIXELS).expect("the size is not zero"));
        let tank = rounded(1.5, 1.5, 17.0, 17.0, 5.0);
        // A dark ground keeps the colours legible on a light bar.
        canvas.fill(&tank, INK);
        match self {
            Self::Empty => canvas.stroke(&tank, GREY, 1.6, None),
            Self::Blind => {
                canvas.stroke(&tank, GREY, 1.6, StrokeDash::new(vec![2.0, 2.95], 0.0));
                canvas.stroke(
                    &lines(&[[7.0, 7.0, 13.0, 13.0], [13.0, 7.0, 7.0, 13.0]]),
                    WHITE,
                    2.0,
                    None,
                );
            }
            Self::Calling => {
                let amber = colour(Risk::Warning);
                canvas.stroke(&tank, amber, 1.6, None);
                let pause = lines(&[[7.8, 6.8, 7.8, 13.2], [12.2, 6.8, 12.2, 13.2]]);
                canvas.stroke(&pause, amber, 2.2, None);
            }
            Self::Gauge { risk, level } => {
                // Thresholds can be set low, and the mark needs room.
                let level = if risk == Risk::Ok {
                    level
                } else {
                    level.max(LEVELS * 2 / 3)
                } as f32;
                canvas.stroke(&tank, colour(risk), 1.6, None);
                canvas.fill(
                    &rounded(4.0, 16.0 - level, 12.0, level, (level / 2.0).min(2.4)),
                    colour(risk),
                );
                let middle = 16.0 - level / 2.0;
                match risk {
                    Risk::Ok => {}
                    Risk::Warning => {
                        canvas.stroke(&lines(&[[10.0, middle, 10.0, middle]]), INK, 3.6, None)
                    }
                    Risk::Critical => {
                        let top = middle - level * 0.28;
                        let foot = middle + level * 0.3;
                        let mark =
                            lines(&[[10.0, top, 10.0, foot - 3.0], [10.0, foot, 10.0, foot]]);
                        canvas.stroke(&mark, INK, 2.1, None);
                    }
                }
            }
        }
        let straight = canvas.0.pixels().iter().map(|pixel| pixel.demultiply());
        Image::new_owned(
            straight
                .flat_map(|c| [c.red(), c.green(), c.blue(), c.alpha()])
                .collect(),
            PIXELS,
            PIXELS,
        )
    }
}

struct Canvas(Pixmap);

impl Canvas {
    const SCALE: Transform = Transform {
        sx: PIXELS as f32 / UNITS,
        sy: PIXELS as f32 / UNITS,
        kx: 0.0,
        ky: 0.0,
        tx: 0.0,
        ty: 0.0,
    };

    fn fill(&mut self, path: &Path, colour: Colour) {
        self.0
            .fill_path(path, &paint(colour), FillRule::Winding, Self::SCALE, None);
    }

    fn stroke(&mut self, path: &Path, colour: Colour, width: f32, dash: Option<StrokeDash>) {
        let stroke = Stroke {
            width,
            dash,
            line_cap: LineCap::Round,
            ..Stroke::default()
        };
        self.0
            .stroke_path(path, &paint(colour), &stroke, Self::SCALE, None);
    }
}

fn paint([red, green, blue]: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 0xff);
    paint
}

fn lines(segments: &[[f32; 4]]) -> Path {
    let mut path = PathBuilder::new();
    for [x1, y1, x2, y2] in segments {
        path.move_to(*x1, *y1);
        path.line_to(*x2, *y2);
    }
    path.finish().expect("there is a segment")
}

fn rounded(left: f32, top: f32, width: f32, height: f32, radius: f32) -> Path {
    let right = left + width;
    let bottom = top + height;
    let mut path = PathBuilder::new();
    path.move_to(left, top + radius);
    path.quad_to(left, top, left + radius, top);
    path.line_to(right - radius, top);
    path.quad_to(right, top, right, top + radius);
    path.line_to(right, bottom - radius);
    path.quad_to(right, bottom, right - radius, bottom);
    path.line_to(left + radius, bottom);
    path.quad_to(left, bottom, left, bottom - radius);
    path.close();
    path.finish().expect("the outline is closed")
}

#[cfg(test)]
mod tests {
    use freeboard_core::snapshot::{SessionView, State};

    use super::*;

    fn face(sessions: &[SessionView], blind: bool) -> Face {
        let mut snapshot = Snapshot {
            sessions: sessions.to_vec(),
            blind,
            ..Snapshot::default()
        };
        snapshot.sort();
        Face::of(&snapshot)
    }

    #[test]
    fn the_worst_session_that_counts_gives_the_face() {
        let fine = SessionView {
            percent: 50,
            ..SessionView::default()
        };
        let full = SessionView {
            percent: 104,
            risk: Risk::Critical,
            ..SessionView::default()
        };
        let ended = SessionView {
            state: State::Ended,
            ..full.clone()
        };
        let muted = SessionView {
            muted: true,
            ..full.clone()
        };
        let red = Face::Gauge {
            risk: Risk::Critical,
            level: LEVELS,
        };

        assert_eq!(face(&[fine.clone(), full.clone()], false), red);
        assert_eq!(
            face(&[fine.clone(), muted], false),
            Face::Gauge {
                risk: Risk::Ok,
                level: 6
            }
        );
        assert_eq!(face(&[ended], false), Face::Empty);
        assert_eq!(face(&[fine], true), Face::Blind);
        assert_eq!(face(&[full], true), red);
    }

    #[test]
    fn faces_differ_in_shape_without_their_colour() {
        let gauges =
            [Risk::Ok, Risk::Warning, Risk::Critical].map(|risk| Face::Gauge { risk, level: 10 });
        let lit =
            |pixel: &[u8]| pixel[3] > 0x80 && pixel[..3].iter().any(|channel| *channel > 0x70);
        let shape = |face: &Face| face.image().rgba().chunks(4).map(lit).collect::<Vec<_>>();
        let shapes: Vec<_> = [Face::Empty, Face::Blind]
            .iter()
            .chain(&gauges)
            .map(shape)
            .collect();
        for (index, one) in shapes.iter().enumerate() {
            for other in &shapes[..index] {
                let differing = one.iter().zip(other).filter(|(a, b)| a != b).count();
                assert!(
                    differing * 100 > one.len(),
                    "face {index} is too like an earlier one"
                );
            }
        }
    }
}
