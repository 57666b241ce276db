//! A JSON scanner that decodes only what it is asked for.
//!
//! Nearly all of a transcript is text that the gauge never looks at. Stepping over it with SIMD is
//! several times faster than parsing it, allocates nothing, and needs no recursion however deep the
//! nesting.

use std::borrow::Cow;
use std::fmt;

use bstr::ByteSlice;
use serde::Deserializer;
use wide::u8x16;

/// One undecoded value. The default stands for a value that is absent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Json<'a>(&'a [u8]);

/// A position in a line. Its methods give `None` where the text is not JSON.
pub struct Scan<'a> {
    bytes: &'a [u8],
    at: usize,
}

/// Whether `line` holds a whole object, so that a last line needs no newline to be read.
pub fn is_complete(line: &[u8]) -> bool {
    Scan::new(line)
        .value()
        .is_some_and(|value| value.0.starts_with(b"{"))
}

impl<'a> Scan<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes: bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes),
            at: 0,
        }
    }

    /// The first byte of the next value.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.bytes.get(self.at)? {
                ..=b' ' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    /// Visits an object's fields. A value that `visit` leaves alone is stepped over, as is anything
    /// but an object.
    #[inline]
    pub fn fields(
        &mut self,
        mut visit: impl FnMut(&'a [u8], &mut Self) -> Option<()>,
    ) -> Option<()> {
        self.members(b'{', b'}', |scan| {
            let start = scan.at + 1;
            (scan.bytes[scan.at] == b'"').then_some(())?;
            scan.skip_string()?;
            let key = &scan.bytes[start..scan.at - 1];
            (scan.peek()? == b':').then(|| scan.at += 1)?;
            scan.consume(|scan| visit(key, scan))
        })
    }

    #[inline]
    pub fn items(&mut self, mut visit: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.members(b'[', b']', |scan| scan.consume(&mut visit))
    }

    #[inline]
    pub fn value(&mut self) -> Option<Json<'a>> {
        let first = self.peek()?;
        let start = self.at;
        match first {
            b'"' => self.skip_string()?,
            b'{' | b'[' => self.skip_nested()?,
            _ => {
                self.at += self.bytes[start..]
                    .iter()
                    .position(|byte| matches!(byte, b',' | b'}' | b']' | ..=b' '))?
            }
        }
        (self.at > start).then(|| Json(&self.bytes[start..self.at]))
    }

    /// The next value and all that follows it, as `Json::within` gives them.
    pub fn rest(&self) -> Json<'a> {
        Json(&self.bytes[self.at..])
    }

    #[inline]
    fn members(
        &mut self,
        open: u8,
        close: u8,
        mut member: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        if self.peek()? != open {
            return self.value().map(drop);
        }
        self.at += 1;
        loop {
            match self.peek()? {
                b',' => self.at += 1,
                byte if byte == close => break,
                _ => member(self)?,
            }
        }
        self.at += 1;
        Some(())
    }

    #[inline]
    fn consume(&mut self, visit: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        self.peek()?;
        let start = self.at;
        visit(self)?;
        if self.at == start {
            self.value().map(drop)
        } else {
            Some(())
        }
    }

    /// Most strings are keys and ids, which end within a first look at sixteen bytes.
    #[inline(always)]
    fn skip_string(&mut self) -> Option<()> {
        let from = self.at + 1;
        let quotes = self.bytes[from..]
            .first_chunk()
            .map_or(0, |chunk| places(chunk, b'"'));
        let end = from + quotes.trailing_zeros() as usize;
        self.at = 1 + if quotes != 0 && self.bytes[end - 1] != b'\\' {
            end
        } else {
            closing_quote(self.bytes, from)?
        };
        Some(())
    }

    fn skip_nested(&mut self) -> Option<()> {
        let mut depth = 0_usize;
        loop {
            match self.bytes.get(self.at)? {
                b'"' => {
                    self.skip_string()?;
                    continue;
                }
                b'{' | b'[' => depth += 1,
                b'}' | b']' => depth -= 1,
                _ => {}
            }
            self.at += 1;
            if depth == 0 {
                return Some(());
            }
        }
    }
}

/// A bit for each place where `chunk` holds `byte`.
#[inline(always)]
fn places(chunk: &[u8; 16], byte: u8) -> u32 {
    u8x16::from(*chunk).simd_eq(u8x16::splat(byte)).to_bitmask()
}

/// The end of the string whose text starts at `from`. Source code in a string is full of escaped
/// quotes, which are passed over 64 bytes at a time.
fn closing_quote(bytes: &[u8], mut from: usize) -> Option<usize> {
    let closes = |at: usize| {
        bytes[..at]
            .iter()
            .rev()
            .take_while(|byte| **byte == b'\\')
            .count()
            % 2
            == 0
    };
    while let Some(block) = bytes[from..].first_chunk::<64>() {
        let all = |byte| {
            block
                .as_chunks()
                .0
                .iter()
                .rev()
                .fold(0, |bits, chunk| bits << 16 | u64::from(places(chunk, byte)))
        };
        let mut quotes = all(b'"');
        if quotes != 0 {
            // After exactly one backslash a quote is escaped. Any other case, and a block's start,
            // is counted out.
            let slashes = all(b'\\');
            quotes &= !(slashes << 1 & !(slashes << 2) & !0b11);
        }
        while quotes != 0 {
            let at = from + quotes.trailing_zeros() as usize;
            if closes(at) {
                return Some(at);
            }
            quotes &= quotes - 1;
        }
        from += 64;
    }
    (from..bytes.len()).find(|at| bytes[*at] == b'"' && closes(*at))
}

impl<'a> Json<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        Scan::new(bytes).value().unwrap_or_default()
    }

    /// A value whose end is not looked for. It serves to look up the fields of an object that is
    /// known to be whole.
    pub fn unchecked(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }

    /// The value's bytes, as they are written in the line.
    pub fn bytes(self) -> &'a [u8] {
        self.0
    }

    pub fn exists(self) -> bool {
        !self.0.is_empty()
    }

    pub fn is_null(self) -> bool {
        self.0 == b"null"
    }

    pub fn is_true(self) -> bool {
        self.0 == b"true"
    }

    pub fn is_false(self) -> bool {
        self.0 == b"false"
    }

    pub fn is_text(self) -> bool {
        self.0.starts_with(b"\"")
    }

    pub fn size(self) -> u64 {
        self.0.len() as u64
    }

    /// A string's bytes with their escapes left in, for ids, tags and prefixes. Empty for any other
    /// value.
    #[inline]
    pub fn raw(self) -> &'a [u8] {
        if let [b'"', inner @ .., b'"'] = self.0 {
            inner
        } else {
            &[]
        }
    }

    /// A string, decoded; empty for any other value. Clients cut text in the middle of a surrogate
    /// pair, which only serde_json's byte route accepts.
    pub fn text(self) -> Cow<'a, str> {
        if memchr::memchr(b'\\', self.raw()).is_none() {
            return self.raw().to_str_lossy();
        }
        serde_json::Deserializer::from_slice(self.0)
            .deserialize_bytes(Lossy)
            .unwrap_or_default()
            .into()
    }

    /// The value as it is written in the line.
    pub fn source(self) -> String {
        self.0.to_str_lossy().into()
    }

    pub fn string(self) -> String {
        self.text().into_owned()
    }

    pub fn some_text(self) -> Option<String> {
        (!self.raw().is_empty()).then(|| self.string())
    }

    /// A string's text, or a number as it is written.
    pub fn scalar(self) -> Option<String> {
        self.some_text()
            .or_else(|| self.number().map(|number| number.to_string()))
    }

    /// A whole number, capped far above any real count so that sums cannot overflow.
    pub fn number(self) -> Option<u64> {
        let digits = self.0.iter().take_while(|byte| byte.is_ascii_digit());
        self.0.first()?.is_ascii_digit().then(|| {
            digits.fold(0_u64, |number, digit| {
                (number * 10 + u64::from(digit - b'0')).min(1 << 44)
            })
        })
    }

    /// Whether it is an object whose first field is `key`.
    pub fn begins_with_key(self, key: &str) -> bool {
        let mut first = None;
        Scan::new(self.0).fields(|name, _| first.replace(name).map(drop));
        first == Some(key.as_bytes())
    }

    pub fn get(self, key: &str) -> Self {
        Scan {
            bytes: self.within(key).0,
            at: 0,
        }
        .value()
        .unwrap_or_default()
    }

    /// The object under `key`, without the cost of finding its end. It serves only to look up its
    /// fields.
    pub fn within(self, key: &str) -> Self {
        let mut found = Self::default();
        Scan::new(self.0).fields(|name, scan| {
            if name == key.as_bytes() {
                found = scan.rest();
                return None;
            }
            Some(())
        });
        found
    }

    pub fn items(self) -> Vec<Self> {
        let mut items = Vec::new();
        Scan::new(self.0).items(|scan| scan.value().map(|item| items.push(item)));
        items
    }

    /// The first items of a list. The rest are not looked at.
    pub fn first_items(self, most: usize) -> Vec<Self> {
        let mut items = Vec::new();
        Scan::new(self.0).items(|scan| {
            items.push(scan.value()?);
            (items.len() < most).then_some(())
        });
        items
    }

    pub fn entries(self) -> Vec<(String, Self)> {
        let mut entries = Vec::new();
        Scan::new(self.0).fields(|key, scan| {
            let key = Json(&[b"\"", key, b"\""].concat()).string();
            scan.value().map(|value| entries.push((key, value)))
        });
        entries
    }

    /// A message's text, whether it is a string or a list of strings or of blocks with a `text`.
    pub fn prose(self) -> String {
        if self.is_text() {
            return self.string();
        }
        let part = |item: Self| {
            if item.is_text() {
                item
            } else {
                item.get("text")
            }
            .some_text()
        };
        self.items()
            .into_iter()
            .filter_map(part)
            .collect::<Vec<_>>()
            .join("\n")
    }
}

struct Lossy;

impl serde::de::Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(bytes.to_str_lossy().into_owned())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn half_a_surrogate_pair_costs_only_itself() {
        assert!(
            Json::parse(br#"{"a":"cut \ud83d"}"#)
                .get("a")
                .text()
                .starts_with("cut \u{fffd}")
        );
    }

    #[test]
    fn nesting_needs_no_stack() {
        let deep = format!(
            r#"{{"a":{}{},"b":7}}"#,
            "[".repeat(1_000_000),
            "]".repeat(1_000_000)
        );
        assert_eq!(Json::parse(deep.as_bytes()).get("b").number(), Some(7));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn it_reads_what_serde_writes(
            first in r#"[a-c"\\{}\[\]é\n]{0,300}"#,
            second in ".{0,60}",
            pretty: bool,
        ) {
            let value = serde_json::json!({
                "skipped": [{"x": first}, null],
                "first": first,
                "second": second,
            });
            let text = if pretty { format!("{value:#}") } else { value.to_string() };
            let json = Json::parse(text.as_bytes());
            prop_assert_eq!(json.get("first").string(), first);
            prop_assert_eq!(json.get("second").string(), second);
            prop_assert!((0..text.len()).all(|end| !is_complete(&text.as_bytes()[..end])));
        }
    }
}
