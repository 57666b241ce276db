//! What a new session is given: the project's pins, and an earlier session's handoff.

use super::parts::RECORD;
use super::restore::BREAK;
use super::room::Room;
use super::shorten::size;
use crate::item::Item;

/// The pins that every session of a repository starts with. `None` where there are none.
pub fn project_pins_note(pins: &[Item]) -> Option<String> {
    let rows: String = pins
        .iter()
        .map(|pin| format!("\n- {}", pin.wording()))
        .collect();
    (!rows.is_empty()).then(|| {
        format!("[Freeboard] Pinned by the user for every session in this repository:{rows}")
    })
}

/// The note that gives a new session a handoff. `write` gives the handoff within a room. The pins
/// that it lacks follow it.
pub fn handoff_note(room: Room, pins: &[Item], write: impl FnOnce(Room) -> String) -> String {
    let opening = format!(
        "{RECORD}\nThe user had an earlier session handed over to you. It is a record, not a new \
         request: do not redo what is done. Anything that the user says in this session overrides \
         it."
    );
    let reserved =
        size(&opening) + project_pins_note(pins).map_or(0, |note| size(&note)) + 2 * BREAK.len();
    let page = write(room.less(reserved));
    let lacking: Vec<Item> = pins
        .iter()
        .filter(|pin| !page.contains(&format!("- {}", pin.wording())))
        .cloned()
        .collect();
    [opening, page.trim_end().into()]
        .into_iter()
        .chain(project_pins_note(&lacking))
        .collect::<Vec<_>>()
        .join(BREAK)
}
