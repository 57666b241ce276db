//! Shortens one text to a given size, and marks each cut. A message of the user's keeps its most
//! telling lines.

use std::cmp::Reverse;
use std::ops::Range;

use freeboard_core::event::Line;
use freeboard_core::text::{grouped, head, tail};

use crate::extract::sentences::lines;
use crate::judge::weight::Weight;

/// A longer line is kept or cut in pieces of about this many bytes.
const PIECE: usize = 240;
/// About what the mark of a cut takes.
const MARK: usize = 40;

/// A text's size as the clients count it, in UTF-16 units. It is never less than its characters.
pub fn size(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else {
        text.encode_utf16().count()
    }
}

struct Piece {
    span: Range<usize>,
    size: usize,
    pasted: bool,
}

/// A message in pieces, and the order in which they earn their room.
pub struct Pieces {
    pieces: Vec<Piece>,
    best_first: Vec<usize>,
}

impl Pieces {
    /// `ranked` gives spans of the text with their ranks. The rest rank by how near they are to
    /// either end.
    pub fn of(text: &str, ranked: &[(Range<usize>, Weight)]) -> Self {
        let mut pieces = Vec::new();
        for line in lines(text) {
            let mut start = line.span.start;
            while start < line.span.end {
                let rest = &text[start..line.span.end];
                let head = &rest[..rest.ceil_char_boundary(PIECE)];
                let pause = head
                    .rfind(". ")
                    .map(|at| at + 2)
                    .or_else(|| head.rfind(' ').map(|at| at + 1));
                let length = match pause {
                    Some(pause) if head.len() < rest.len() => pause,
                    _ => head.len(),
                };
                pieces.push(Piece {
                    span: start..start + length,
                    size: size(&rest[..length]),
                    pasted: line.pasted,
                });
                start += length;
            }
        }
        let mut best_first: Vec<usize> = (0..pieces.len()).collect();
        best_first.sort_by_cached_key(|index| {
            let Piece { span, pasted, .. } = &pieces[*index];
            let ranks = ranked
                .iter()
                .filter(|(other, _)| other.start < span.end && span.start < other.end);
            let rank = ranks.map(|(_, rank)| *rank).max().unwrap_or(0);
            let is_later_paste = *pasted && *index > 0;
            // The start earns its room twice as fast as the end, and wins a tie.
            let from_an_end = span.start.min(2 * (text.len() - span.end) + 1);
            (Reverse(rank), is_later_paste, from_an_end)
        });
        Self { pieces, best_first }
    }

    /// The size of its pasted lines.
    pub fn pasted(&self) -> usize {
        self.pieces
            .iter()
            .filter(|piece| piece.pasted)
            .map(|piece| piece.size)
            .sum()
    }

    /// The text with at most `pasted_room` of its pasted lines, and `room` in all. `whole` says
    /// where the rest is.
    pub fn shorten(
        &self,
        text: &str,
        mut room: usize,
        mut pasted_room: usize,
        whole: &str,
    ) -> String {
        let mut chosen = vec![false; self.pieces.len()];
        for index in &self.best_first {
            let piece = &self.pieces[*index];
            let apart =
                !chosen[index.saturating_sub(1)..chosen.len().min(index + 2)].contains(&true);
            let cost = piece.size + if apart && *index > 0 { MARK } else { 0 };
            if cost <= room && (!piece.pasted || cost <= pasted_room) {
                chosen[*index] = true;
                room -= cost;
                pasted_room = pasted_room.saturating_sub(if piece.pasted { cost } else { 0 });
            }
        }
        self.write(text, chosen, whole)
    }

    /// The chosen pieces, with a mark for each run of the others.
    fn write(&self, text: &str, chosen: Vec<bool>, whole: &str) -> String {
        let mut short = String::new();
        // Only the first cut says where the rest is.
        let mut whole = whole;
        let marked: Vec<_> = self.pieces.iter().zip(chosen).collect();
        for run in marked.chunk_by(|a, b| a.1 == b.1) {
            let span = run[0].0.span.start..run[run.len() - 1].0.span.end;
            let cut: usize = run.iter().map(|(piece, _)| piece.size).sum();
            if run[0].1 || cut <= MARK {
                short += &text[span];
            } else {
                let end = if text[span].ends_with('\n') {
                    "\n"
                } else {
                    " "
                };
                short += &format!(
                    "[… {} characters left out{}]{end}",
                    grouped(cut as u64),
                    std::mem::take(&mut whole)
                );
            }
        }
        short.trim_end().into()
    }
}

/// About `most` characters of a text's start and end. The mark between them names the transcript
/// line that has it whole.
pub fn without_middle(text: &str, most: usize, line: Line) -> String {
    if text.len() <= most || text.chars().count() <= most + MARK {
        return text.into();
    }
    let offset = |(at, _): (usize, char)| at;
    let head_end = text.char_indices().nth(most * 2 / 3).map_or(0, offset);
    let tail_start = text
        .char_indices()
        .nth_back(most / 3)
        .map_or(text.len(), offset);
    // Each end stops at a space, where there is one near, so that no name is cut in two.
    let head = &text[..head_end];
    let head = match head.rfind(char::is_whitespace) {
        Some(space) if head.len() - space < MARK => &head[..space],
        _ => head,
    };
    let tail = &text[tail_start..];
    let tail = match tail.find(char::is_whitespace) {
        Some(space) if space < MARK => tail[space..].trim_start(),
        _ => tail,
    };
    format!("{head} [… line {line}] {tail}")
}

/// The last `most` characters or fewer, from the start of a sentence where one is near.
pub fn ending(reply: &str, most: usize) -> String {
    let start = match reply.char_indices().nth_back(most) {
        Some((at, last_cut)) => at + last_cut.len_utf8(),
        None if reply.starts_with('…') => '…'.len_utf8(),
        None => return reply.into(),
    };
    let rest = &reply[start..];
    let near = head(rest, rest.len() / 3);
    let sentence = near.find(". ").map(|at| at + ". ".len());
    let word = near.find(' ').map(|at| at + 1);
    format!("… {}", &rest[sentence.or(word).unwrap_or(0)..])
}

/// A stored record in at most `room`, without the lines in its middle. Its transcript has gone, so
/// it cannot be made anew.
pub fn shortened_text(text: &str, room: usize) -> String {
    const GAP: &str =
        "\n[… some of this is left out for room. It may have changed what stands above.]\n";
    if size(text) <= room {
        return text.into();
    }
    // A text never has more characters than bytes.
    let room = room.saturating_sub(GAP.len());
    let head = head(text, room / 2);
    let tail = tail(text, room / 2);
    let head = head.rsplit_once('\n').map_or(head, |(lines, _)| lines);
    let tail = tail.split_once('\n').map_or("", |(_, lines)| lines);
    [head, GAP, tail].concat()
}
