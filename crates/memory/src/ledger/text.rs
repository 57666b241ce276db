//! Makes a session's text fit to hold: masked, printable and of a bounded size.

use freeboard_core::secret::mask;
use freeboard_core::text::{head, one_line, printable, tail};

const CUT: &str = "\n[… the middle of this is left out …]\n";

/// This many bytes are masked for each character that is kept. That leaves room for wide characters
/// and runs of spaces, and spares masking a huge text whole.
const BYTES_MASKED_PER_CHAR: usize = 8;

/// A text on one line, masked, in at most `most` characters.
pub fn short(text: &str, most: usize) -> String {
    one_line(&mask(head(text, BYTES_MASKED_PER_CHAR * most)), most)
}

/// A text with its lines, masked, in at most `most` bytes.
pub fn held(text: &str, most: usize) -> String {
    let generous = both_ends(text.trim(), 2 * most);
    both_ends(&mask(&printable(&generous)), most)
}

/// A text in at most `most` bytes, with a mark in place of its middle.
pub fn both_ends(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.into();
    }
    let room = most - CUT.len();
    [head(text, room * 2 / 3), CUT, tail(text, room / 3)].concat()
}
