//! Times Freeboard's JSON scanner against sonic-rs and serde_json, on the gauge's work: each line's type and usage.
//!
//!     cargo run --release --manifest-path benches/scanner/Cargo.toml -- TRANSCRIPT...

#[expect(dead_code)]
#[path = "../../../crates/agents/src/json.rs"]
mod json;

use std::hint::black_box;
use std::time::Instant;

use serde::Deserialize;
use sonic_rs::{JsonValueTrait, PointerTree, pointer};

const ROUNDS: usize = 101;

/// The length of the line's `type` plus its `message.usage.output_tokens`, or `None` if the line is refused.
type Parser<'a> = &'a dyn Fn(&[u8]) -> Option<u64>;

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(rename = "type", default)]
    kind: &'a str,
    message: Option<Message>,
}

#[derive(Deserialize)]
struct Message {
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Usage {
    output_tokens: u64,
}

fn sum(line: Line) -> u64 {
    line.kind.len() as u64
        + line
            .message
            .and_then(|message| message.usage)
            .map_or(0, |usage| usage.output_tokens)
}

fn scanner(line: &[u8]) -> Option<u64> {
    let mut sum = 0;
    json::Scan::new(line).fields(|key, scan| match key {
        b"type" => scan.value().map(|kind| sum += kind.raw().len() as u64),
        b"message" => scan.fields(|key, scan| match key {
            b"usage" => scan
                .value()
                .map(|usage| sum += usage.get("output_tokens").number().unwrap_or(0)),
            _ => Some(()),
        }),
        _ => Some(()),
    })?;
    Some(sum)
}

/// Visits every field, as a reader must: the folder, branch and version come last in a line.
fn sonic_unchecked(line: &[u8]) -> Option<u64> {
    let mut sum = 0;
    // SAFETY: `main` keeps only lines that are valid JSON.
    for field in unsafe { sonic_rs::to_object_iter_unchecked(line) } {
        let (key, value) = field.ok()?;
        sum += match &*key {
            "type" => value.as_str()?.len() as u64,
            "message" => value
                .pointer(["usage", "output_tokens"])
                .as_u64()
                .unwrap_or(0),
            _ => 0,
        };
    }
    Some(sum)
}

fn main() {
    let files: Vec<_> = std::env::args()
        .skip(1)
        .map(|path| std::fs::read(path).expect("a readable file"))
        .collect();
    let lines = files
        .iter()
        .flat_map(|bytes| bytes.split(|byte| *byte == b'\n'));
    let lines: Vec<_> = lines
        .filter(|line| serde_json::from_slice::<Line>(line).is_ok())
        .collect();
    let megabytes = lines.iter().map(|line| line.len()).sum::<usize>() as f64 / 1e6;
    println!("{} lines, {megabytes:.1} MB", lines.len());

    let mut paths = PointerTree::new();
    paths.add_path(&pointer!["type"]);
    paths.add_path(&pointer!["message", "usage", "output_tokens"]);
    let sonic_paths = |line: &[u8]| {
        // SAFETY: as above.
        let found = unsafe { sonic_rs::get_many_unchecked(line, &paths) }.ok()?;
        Some(found[0].as_str().map_or(0, str::len) as u64 + found[1].as_u64().unwrap_or(0))
    };
    let parsers: [(&str, Parser); 5] = [
        ("Freeboard's scanner", &scanner),
        ("sonic-rs, into a struct", &|line| {
            sonic_rs::from_slice(line).ok().map(sum)
        }),
        ("sonic-rs, unchecked fields", &sonic_unchecked),
        ("sonic-rs, unchecked paths", &sonic_paths),
        ("serde_json, into a struct", &|line| {
            serde_json::from_slice(line).ok().map(sum)
        }),
    ];
    for (name, parse) in parsers {
        let run = || {
            lines
                .iter()
                .filter_map(|line| parse(black_box(line)))
                .sum::<u64>()
        };
        let time = |_| {
            let start = Instant::now();
            black_box(run());
            start.elapsed()
        };
        let best = (0..ROUNDS).map(time).min().unwrap_or_default();
        println!(
            "{name:28} {:6.0} MB/s  checksum {}",
            megabytes / best.as_secs_f64(),
            run()
        );
    }
}
