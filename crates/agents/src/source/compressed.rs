//! Transcripts that their agent or the archive has compressed with Zstandard. Such a file never
//! grows, and cannot be read from the middle.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

/// Whether the file's name says that it is compressed.
pub fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

/// A transcript's text from `offset` on, whether or not the file is compressed.
pub fn read_from(path: &Path, offset: u64) -> io::Result<Box<dyn Read>> {
    let mut file = File::open(path)?;
    if !is_compressed(path) {
        file.seek(SeekFrom::Start(offset))?;
        return Ok(Box::new(file));
    }
    let mut text = Decoded(zstd::Decoder::new(file)?);
    io::copy(&mut text.by_ref().take(offset), &mut io::sink())?;
    Ok(Box::new(text))
}

/// Replaces the decoder's errors, which describe its internals, with one that a person can act on.
struct Decoded<R>(R);

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .read(buffer)
            .map_err(|_| io::Error::other("it is not a Zstandard file, or is cut short or damaged"))
    }
}
