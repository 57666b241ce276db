//! Masks a JSON list of texts from stdin, and prints the list. The time that masking took goes to
//! stderr.
//!
//! `benches/masks.py` runs it.

use std::time::Instant;

use freeboard_core::secret::mask;

fn main() -> serde_json::Result<()> {
    let texts: Vec<String> = serde_json::from_reader(std::io::stdin().lock())?;
    let started = Instant::now();
    let masked: Vec<_> = texts.iter().map(|text| mask(text)).collect();
    let seconds = started.elapsed().as_secs_f64();
    let megabytes = texts.iter().map(String::len).sum::<usize>() as f64 / 1e6;
    eprintln!("{megabytes:.1} MB at {:.0} MB/s", megabytes / seconds);
    serde_json::to_writer(std::io::stdout().lock(), &masked)
}
