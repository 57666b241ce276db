//! How the record gets to the agent once after a compaction, as a state machine. The hooks feed it and do what it says.

use serde::{Deserialize, Serialize};

/// Part `n` is bit `n - 1`.
pub type Parts = u8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Delivery {
    #[default]
    Idle,
    /// A compaction was announced when the transcript had this length. It may never happen: the user can press Esc.
    Compacting { from: u64, side_replies: u32 },
    /// The record was written out in `parts` when the transcript had this length, and is not yet seen to have arrived.
    /// The plugin's module carries it `whole`, and then the other hooks carry nothing.
    Offered {
        from: u64,
        parts: u8,
        taken: Parts,
        whole: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Input {
    Announced {
        length: u64,
    },
    /// Some background request ended, which may have been the summary's.
    SideReply,
    /// A hook at the start of a compacted or new session asks for its part.
    Asked {
        part: u8,
    },
    /// The same at a resumed one. It is `owed` if a compaction was written and nothing has been given since.
    Resumed {
        part: u8,
        owed: bool,
    },
    /// The hook that was told to render has done so, and keeps its own part.
    Rendered {
        length: u64,
        parts: u8,
        part: u8,
        whole: bool,
    },
    /// A later hook looked at the transcript: whether the compaction is in it, and which parts.
    Checked {
        written: bool,
        arrived: Parts,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Nothing,
    /// With exactly one background reply since the announcement, that one is surely this compaction's summary.
    Render {
        summary_is_known: bool,
    },
    Give(u8),
    Resend(Parts),
}

pub fn bit(part: u8) -> Parts {
    1 << (part.clamp(1, 8) - 1)
}

impl Delivery {
    pub fn step(&mut self, input: Input) -> Action {
        use Input::{Announced, Asked, Checked, Rendered, Resumed, SideReply};
        let (next, action) = match (*self, input) {
            (_, Announced { length }) => (
                Self::Compacting {
                    from: length,
                    side_replies: 0,
                },
                Action::Nothing,
            ),
            (Self::Compacting { from, side_replies }, SideReply) => (
                Self::Compacting {
                    from,
                    side_replies: side_replies + 1,
                },
                Action::Nothing,
            ),
            (
                Self::Offered {
                    from,
                    parts,
                    taken,
                    whole,
                },
                Asked { part } | Resumed { part, .. },
            ) if taken & bit(part) == 0 => {
                let action = if part <= parts && !whole {
                    Action::Give(part)
                } else {
                    Action::Nothing
                };
                (
                    Self::Offered {
                        from,
                        parts,
                        taken: taken | bit(part),
                        whole,
                    },
                    action,
                )
            }
            (Self::Compacting { side_replies, .. }, Asked { .. } | Resumed { owed: true, .. }) => (
                *self,
                Action::Render {
                    summary_is_known: side_replies == 1,
                },
            ),
            // The announcement was missed. A part that is asked for again belongs to a further compaction.
            (_, Asked { .. }) => (
                *self,
                Action::Render {
                    summary_is_known: false,
                },
            ),
            (
                _,
                Rendered {
                    length,
                    parts,
                    part,
                    whole,
                },
            ) => {
                let taken = if whole { 0 } else { bit(part) };
                (
                    Self::Offered {
                        from: length,
                        parts,
                        taken,
                        whole,
                    },
                    if part <= parts {
                        Action::Give(part)
                    } else {
                        Action::Nothing
                    },
                )
            }
            (Self::Offered { parts, .. }, Checked { written, arrived })
                if written || arrived != 0 =>
            {
                let missing = (1..=parts).map(bit).fold(0, |all, part| all | part) & !arrived;
                (
                    Self::Idle,
                    if missing == 0 {
                        Action::Nothing
                    } else {
                        Action::Resend(missing)
                    },
                )
            }
            _ => (*self, Action::Nothing),
        };
        *self = next;
        action
    }
}

#[test]
fn each_state_answers_each_input_as_the_table_says() {
    use Action::{Give, Nothing, Render, Resend};
    use Delivery::Idle;
    use Input::{Announced, Asked, Checked, Rendered, Resumed, SideReply};
    let compacting = |side_replies| Delivery::Compacting {
        from: 7,
        side_replies,
    };
    let offered = |parts, taken, whole| Delivery::Offered {
        from: 9,
        parts,
        taken,
        whole,
    };
    let render = |summary_is_known| Render { summary_is_known };
    let rendered = |parts, part, whole| Rendered {
        length: 9,
        parts,
        part,
        whole,
    };
    let table = [
        (Idle, Announced { length: 7 }, compacting(0), Nothing),
        (
            compacting(1),
            Announced { length: 7 },
            compacting(0),
            Nothing,
        ),
        (
            offered(1, 1, false),
            Announced { length: 7 },
            compacting(0),
            Nothing,
        ),
        (Idle, SideReply, Idle, Nothing),
        (compacting(0), SideReply, compacting(1), Nothing),
        (Idle, Asked { part: 2 }, Idle, render(false)),
        (
            compacting(0),
            Asked { part: 1 },
            compacting(0),
            render(false),
        ),
        (
            compacting(1),
            Asked { part: 3 },
            compacting(1),
            render(true),
        ),
        (
            compacting(2),
            Asked { part: 1 },
            compacting(2),
            render(false),
        ),
        (
            compacting(1),
            rendered(3, 2, false),
            offered(3, 0b010, false),
            Give(2),
        ),
        (
            compacting(1),
            rendered(1, 4, false),
            offered(1, 0b1000, false),
            Nothing,
        ),
        (
            compacting(1),
            rendered(1, 1, true),
            offered(1, 0, true),
            Give(1),
        ),
        (
            offered(3, 0b010, false),
            Asked { part: 3 },
            offered(3, 0b110, false),
            Give(3),
        ),
        (
            offered(3, 0b010, false),
            Asked { part: 4 },
            offered(3, 0b1010, false),
            Nothing,
        ),
        (
            offered(1, 0, true),
            Asked { part: 1 },
            offered(1, 1, true),
            Nothing,
        ),
        (
            offered(1, 1, false),
            Asked { part: 1 },
            offered(1, 1, false),
            render(false),
        ),
        (
            Idle,
            Resumed {
                part: 1,
                owed: false,
            },
            Idle,
            Nothing,
        ),
        (
            compacting(0),
            Resumed {
                part: 1,
                owed: false,
            },
            compacting(0),
            Nothing,
        ),
        (
            compacting(0),
            Resumed {
                part: 1,
                owed: true,
            },
            compacting(0),
            render(false),
        ),
        (
            offered(2, 1, false),
            Resumed {
                part: 2,
                owed: false,
            },
            offered(2, 0b11, false),
            Give(2),
        ),
        (
            offered(1, 1, false),
            Resumed {
                part: 1,
                owed: false,
            },
            offered(1, 1, false),
            Nothing,
        ),
        (
            offered(3, 0b111, false),
            Checked {
                written: false,
                arrived: 0,
            },
            offered(3, 0b111, false),
            Nothing,
        ),
        (
            offered(3, 0b111, false),
            Checked {
                written: true,
                arrived: 0b111,
            },
            Idle,
            Nothing,
        ),
        (
            offered(3, 0b111, false),
            Checked {
                written: true,
                arrived: 0b101,
            },
            Idle,
            Resend(0b010),
        ),
        (
            offered(1, 1, false),
            Checked {
                written: true,
                arrived: 0,
            },
            Idle,
            Resend(1),
        ),
        (
            Idle,
            Checked {
                written: true,
                arrived: 0,
            },
            Idle,
            Nothing,
        ),
    ];
    for (before, input, after, action) in table {
        let mut state = before;
        assert_eq!(
            (state.step(input), state),
            (action, after),
            "{before:?} on {input:?}"
        );
    }
}
