//! Shortens one message to a given size, keeping its most telling lines and marking each cut.

use std::cmp::Reverse;
use std::ops::Range;

use freeboard_core::text::grouped;

use crate::extract::sentences::lines;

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
    /// `ranked` gives spans of the text with their ranks. The rest rank by how near they are to either end.
    pub fn of(text: &str, ranked: &[(Range<usize>, u8)]) -> Self {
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
                let length = pause
                    .filter(|_| head.len() < rest.len())
                    .unwrap_or(head.len());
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
            (
                Reverse(rank),
                *pasted && *index > 0,
                span.start.min(2 * (text.len() - span.end) + 1),
            )
        });
        Self { pieces, best_first }
    }

    /// The text with at most `pasted_room` of its pasted lines, and `room` in all. `whole` says where the rest is.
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
        let (mut short, mut whole) = (String::new(), whole);
        let marked: Vec<_> = self.pieces.iter().zip(chosen).collect();
        for run in marked.chunk_by(|a, b| a.1 == b.1) {
            let (span, cut) = (
                run[0].0.span.start..run[run.len() - 1].0.span.end,
                run.iter().map(|(piece, _)| piece.size).sum::<usize>(),
            );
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
