//! The tray's menu and tooltip, as plain descriptions.

use freeboard_core::request::RequestStage;
use freeboard_core::snapshot::{NeedKind, Risk, SessionView, Snapshot, State};
use freeboard_core::text::clip;
use serde::{Deserialize, Serialize};

use crate::switches::Switches;

/// The most sessions that the menu lists.
const LISTED_SESSIONS: usize = 8;
/// Windows cuts a tooltip at 128 UTF-16 units, and a character can take two.
const TOOLTIP_NAME_CHARS: usize = 36;

/// What an entry of the menu does. Those with a text name a session by its id.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    Session(String),
    Compact(String),
    /// Compact the session with this id in an instant.
    CompactInstantly(String),
    Check,
    Open,
    Popout,
    Pause,
    Login,
    Quit,
}

/// One line of the menu.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// Text that cannot be chosen.
    Heading(String),
    /// A command and its label.
    Item(Command, String),
    /// A command, its label, and whether it is ticked.
    Switch(Command, &'static str, bool),
    Separator,
}

/// The whole menu, from the top.
pub fn entries(snapshot: &Snapshot, switches: Switches) -> Vec<Entry> {
    let live: Vec<_> = snapshot
        .sessions
        .iter()
        .filter(|session| session.state != State::Ended || session.need_kind().is_some())
        .collect();
    let listed = live.iter().take(LISTED_SESSIONS);
    let mut entries = vec![Entry::Heading(snapshot.headline())];
    entries.extend(
        listed.map(|session| Entry::Item(Command::Session(session.id.clone()), label(session))),
    );
    if live.len() > LISTED_SESSIONS {
        entries.push(Entry::Heading(format!(
            "and {} more",
            live.len() - LISTED_SESSIONS
        )));
    }
    entries.push(Entry::Separator);
    let due = live
        .iter()
        .take(LISTED_SESSIONS)
        .filter(|session| session.at_risk() && session.can_compact)
        .filter(|session| matches!(session.compaction, None | Some(RequestStage::Stopped)));
    for session in due {
        let compact = Command::Compact(session.id.clone());
        entries.push(Entry::Item(compact, format!("Compact {}", name(session))));
        if session.can_compact_instantly {
            let instantly = Command::CompactInstantly(session.id.clone());
            entries.push(Entry::Item(
                instantly,
                format!("Compact in an instant: {}", name(session)),
            ));
        }
    }
    entries.extend([
        Entry::Item(Command::Check, "Check now".into()),
        Entry::Item(Command::Open, "Open Freeboard".into()),
        Entry::Separator,
        Entry::Switch(Command::Popout, "Pop out", switches.popout),
        Entry::Switch(Command::Pause, "Pause notifications", switches.paused),
        Entry::Switch(Command::Login, "Launch at login", switches.login),
        Entry::Separator,
        Entry::Item(Command::Quit, "Quit".into()),
    ]);
    entries
}

fn label(session: &SessionView) -> String {
    let mark = match session.risk {
        Risk::Ok => '○',
        Risk::Warning => '●',
        Risk::Critical => '▲',
    };
    let remark = match session.need_kind() {
        _ if session.muted => " (muted)".into(),
        None | Some(NeedKind::Filling) => String::new(),
        Some(kind) => format!(" ({})", kind.label()),
    };
    format!("{mark} {}%  {}{remark}", session.percent, name(session))
}

/// A session's name as a menu must be given it, where a single ampersand would mark a mnemonic.
fn name(session: &SessionView) -> String {
    session.name().replace('&', "&&")
}

/// The headline, then the first session that needs the user, or else the fullest.
pub fn tooltip(snapshot: &Snapshot) -> String {
    let headline = snapshot.headline();
    let (session, detail) = match (snapshot.needy().next(), snapshot.worst()) {
        (Some((needy, kind)), _) if kind != NeedKind::Filling => (needy, kind.label().into()),
        (_, Some(worst)) => (worst, worst.fill()),
        (_, None) => return headline,
    };
    let name = session.name();
    let name = clip(&name, TOOLTIP_NAME_CHARS);
    format!("{headline}\n{name}\n{}% · {detail}", session.percent)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn snapshot(count: usize, title: &str) -> Snapshot {
        let session = |id: usize| SessionView {
            id: id.to_string(),
            project: "shop".into(),
            title: Some(title.into()),
            tokens: 345_000,
            trigger: 367_000,
            percent: 94,
            risk: Risk::Critical,
            ..SessionView::default()
        };
        Snapshot {
            sessions: (0..count).map(session).collect(),
            ..Snapshot::default()
        }
    }

    #[test]
    fn a_title_stays_text() {
        let entries = entries(&snapshot(1, "R&D\nnotes"), Switches::default());
        assert_eq!(entries[0], Entry::Heading("1 session needs you".into()));
        assert_eq!(
            entries[1],
            Entry::Item(
                Command::Session("0".into()),
                "▲ 94%  shop: R&&D notes".into()
            )
        );
    }

    #[test]
    fn a_full_session_that_can_be_compacted_has_an_entry_for_it() {
        let mut snapshot = snapshot(2, "Work");
        snapshot.sessions[1].can_compact = true;
        let entries = entries(&snapshot, Switches::default());
        let offered: Vec<_> = entries
            .iter()
            .filter(|entry| matches!(entry, Entry::Item(Command::Compact(_), _)))
            .collect();
        assert_eq!(
            offered,
            [&Entry::Item(
                Command::Compact("1".into()),
                "Compact shop: Work".into()
            )]
        );
    }

    #[test]
    fn many_sessions_leave_the_commands_in_reach() {
        let mut snapshot = snapshot(200, "Work");
        snapshot.sessions[199].state = State::Ended;
        let entries = entries(
            &snapshot,
            Switches {
                paused: true,
                ..Switches::default()
            },
        );
        assert_eq!(
            entries[1 + LISTED_SESSIONS],
            Entry::Heading("and 191 more".into())
        );
        assert!(entries.contains(&Entry::Switch(Command::Pause, "Pause notifications", true)));
    }

    #[test]
    fn a_session_that_has_waited_all_night_is_named_with_its_reason() {
        let mut snapshot = snapshot(1, "Work");
        snapshot.sessions[0].state = State::Waiting;
        snapshot.sessions[0].parked = true;
        assert_eq!(
            tooltip(&snapshot),
            "1 session needs you\nshop: Work\n94% · waiting"
        );
        assert_eq!(label(&snapshot.sessions[0]), "▲ 94%  shop: Work (waiting)");
    }

    #[test]
    fn the_tooltip_keeps_its_figures_on_windows() {
        let tooltip = tooltip(&snapshot(200, &"🚢".repeat(99)));
        assert!(tooltip.ends_with("94% · 345k of ~367k"), "{tooltip}");
        assert!(tooltip.encode_utf16().count() < 128);
    }
}
