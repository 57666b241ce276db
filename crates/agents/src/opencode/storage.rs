//! Reads a session's rows as lines, in the client's order.

use std::io::{self, Read};

use freeboard_core::text::stable_hash;
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension as _, Row};

use super::database::{self, MESSAGE_BYTES, Session};
use super::lines::{self, Ending, Message};
use crate::json::Json;
use crate::{LineSink, Position, Stamp, Storage, Transcript};

const MESSAGES: &str = "
    SELECT id, time_created, data FROM message WHERE session_id = ? ORDER BY time_created, id LIMIT ? OFFSET ?";
const MESSAGE_ID: &str = "
    SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id LIMIT 1 OFFSET ?";
const PARTS: &str = "SELECT data FROM part WHERE message_id = ? ORDER BY id";
const HAS_LATER_REPLY: &str = r#"
    SELECT EXISTS (SELECT 1 FROM message
                   WHERE session_id = ? AND (time_created, id) > (?, ?) AND data LIKE '%"role":"assistant"%')"#;

/// A prompt's parts are written one by one, within this many milliseconds of the message.
const PROMPT_WRITTEN_WITHIN: i64 = 2_000;
/// A reply that is under way is among this many last messages, as only queued prompts can follow
/// it.
const LAST_MESSAGES: u64 = 8;
/// How many bytes of lines a stream holds at once.
const BATCH: u64 = 1 << 20;

/// A position's `offset` counts the session's own line and the messages that were given whole. Its
/// `taken` counts the lines that were given of the next message, and its `fingerprint` is of the id
/// of the last message that gave any.
pub struct Rows;

impl Storage for Rows {
    fn stamp(&self, transcript: &Transcript) -> io::Result<Stamp> {
        Ok(database::session(transcript)?.stamp)
    }

    fn is_intact(
        &self,
        transcript: &Transcript,
        position: Position,
        _: Option<Stamp>,
        now: Stamp,
    ) -> io::Result<bool> {
        let begun = messages_before(position) + u64::from(position.taken > 0);
        let Some(last) = begun.checked_sub(1) else {
            return Ok(true);
        };
        let is_undone = begun * MESSAGE_BYTES > now.size;
        let id: Option<String> = database::query(database::holding(transcript), |connection| {
            let id = connection.query_row(MESSAGE_ID, (&transcript.id, last), |row| row.get(0));
            id.optional()
        })?;
        Ok(!is_undone && id.is_some_and(|id| stable_hash(id.as_bytes()) == position.fingerprint))
    }

    fn read(
        &self,
        transcript: &Transcript,
        position: &mut Position,
        budget: u64,
        sink: LineSink,
    ) -> io::Result<bool> {
        in_snapshot(transcript, |snapshot, session| {
            read(snapshot, session, position, budget, sink)
        })
    }

    fn open(&self, transcript: &Transcript) -> io::Result<Box<dyn Read>> {
        let mut stream = Stream {
            transcript: transcript.clone(),
            position: Position::default(),
            batch: io::Cursor::default(),
            has_ended: false,
        };
        stream.refill()?;
        Ok(Box::new(stream))
    }

    fn end(&self, transcript: &Transcript) -> io::Result<Position> {
        database::query(database::holding(transcript), |connection| {
            let count = database::session_in(connection, &transcript.id)?.messages;
            let first = count.saturating_sub(LAST_MESSAGES);
            let mut statement = connection.prepare(MESSAGES)?;
            let last = statement.query_map((&transcript.id, count - first, first), message)?;
            let last: Vec<Message> = last.collect::<Result<_, _>>()?;
            let under_way = last
                .iter()
                .rposition(Message::is_reply)
                .filter(|index| !last[*index].is_completed());
            Ok(after_messages(
                under_way.map_or(count, |index| first + index as u64),
            ))
        })
    }

    fn text_after(
        &self,
        transcript: &Transcript,
        mut position: Position,
        most: u64,
    ) -> io::Result<Vec<u8>> {
        let (mut text, _) = text(transcript, &mut position, most)?;
        text.truncate(most as usize);
        Ok(text)
    }

    fn last_text(&self, transcript: &Transcript, most: u64) -> io::Result<Vec<u8>> {
        let wanted = (most / MESSAGE_BYTES).min(LAST_MESSAGES);
        let mut text = Vec::new();
        in_snapshot(transcript, |snapshot, session| {
            let mut position = after_messages(session.messages.saturating_sub(wanted));
            read(
                snapshot,
                session,
                &mut position,
                u64::MAX,
                &mut |line, _| append(&mut text, line),
            )
        })?;
        Ok(text)
    }

    fn bytes_after(&self, transcript: &Transcript, position: Position) -> io::Result<u64> {
        let size = self.stamp(transcript)?.size;
        Ok(size.saturating_sub(messages_before(position) * MESSAGE_BYTES))
    }
}

/// Reads in one snapshot, so that the count of messages and the rows agree.
fn in_snapshot<T>(
    transcript: &Transcript,
    work: impl FnOnce(&Connection, &Session) -> rusqlite::Result<T>,
) -> io::Result<T> {
    database::query(database::holding(transcript), |connection| {
        let snapshot = connection.unchecked_transaction()?;
        work(&snapshot, &database::session_in(&snapshot, &transcript.id)?)
    })
}

fn append(text: &mut Vec<u8>, line: &[u8]) {
    text.extend(line);
    text.push(b'\n');
}

fn messages_before(position: Position) -> u64 {
    position.offset.saturating_sub(1)
}

fn after_messages(count: u64) -> Position {
    Position {
        offset: count + 1,
        ..Position::default()
    }
}

/// About `budget` bytes of lines as one text, and whether they reach the end.
fn text(
    transcript: &Transcript,
    position: &mut Position,
    budget: u64,
) -> io::Result<(Vec<u8>, bool)> {
    let mut text = Vec::new();
    let has_ended = Rows.read(transcript, position, budget, &mut |line, _| {
        append(&mut text, line)
    })?;
    Ok((text, has_ended))
}

/// True once every line has been given that can be made now.
fn read(
    connection: &Connection,
    session: &Session,
    position: &mut Position,
    budget: u64,
    sink: LineSink,
) -> rusqlite::Result<bool> {
    let mut given = 0;
    if position.offset == 0 {
        let line = lines::session_line(session);
        sink(&line, session.stamp.size);
        given += line.len() as u64;
        position.offset = 1;
    }
    let skipped = messages_before(*position);
    let mut left = session.messages.saturating_sub(skipped);
    let mut statement = connection.prepare(MESSAGES)?;
    for message in statement.query_map((&session.id, left, skipped), message)? {
        if given >= budget {
            return Ok(false);
        }
        let mut message = message?;
        message.parts = parts(connection, &message.id)?;
        left -= 1;
        let is_settled = is_settled(connection, session, &message, left)?;
        let lines = lines_of(connection, session, &message, is_settled)?;
        for line in lines.iter().skip(position.taken as usize) {
            sink(line, left * MESSAGE_BYTES);
            given += line.len() as u64;
            position.taken += 1;
            position.fingerprint = stable_hash(message.id.as_bytes());
        }
        if !is_settled {
            break;
        }
        position.offset += 1;
        position.taken = 0;
    }
    Ok(true)
}

/// Whether a message with `later` messages after it will not change. A client that was killed never
/// completes its reply.
fn is_settled(
    connection: &Connection,
    session: &Session,
    message: &Message,
    later: u64,
) -> rusqlite::Result<bool> {
    if !message.is_reply() {
        let age = Timestamp::now()
            .as_millisecond()
            .saturating_sub(message.created);
        return Ok(later > 0 || age > PROMPT_WRITTEN_WITHIN);
    }
    if message.is_completed() {
        return Ok(true);
    }
    let parameters = (&session.id, message.created, &message.id);
    connection.query_row(HAS_LATER_REPLY, parameters, |row| row.get(0))
}

fn lines_of(
    connection: &Connection,
    session: &Session,
    message: &Message,
    is_settled: bool,
) -> rusqlite::Result<Vec<Vec<u8>>> {
    if is_run_by_user(connection, message)? {
        return Ok(message.shell_lines(is_settled));
    }
    Ok(match (message.is_reply(), is_settled) {
        (false, false) => Vec::new(),
        (false, true) => vec![message.prompt_line()],
        (true, false) => message.reply_lines(None),
        (true, true) => message.reply_lines(Some(Ending {
            title: &session.title,
            compaction: compaction_behind(connection, message)?,
        })),
    })
}

/// Whether a message holds a command that the user ran with `!`.
fn is_run_by_user(connection: &Connection, message: &Message) -> rusqlite::Result<bool> {
    if !message.is_bare_call() || message.info().get("finish").exists() {
        return Ok(false);
    }
    let asking = parts(connection, &message.info().get("parentID").text())?;
    Ok(asking
        .iter()
        .any(|part| lines::announces_shell(Json::unchecked(part))))
}

/// For a summary, the part that asked for it.
fn compaction_behind(connection: &Connection, reply: &Message) -> rusqlite::Result<Vec<u8>> {
    if !reply.info().get("summary").is_true() {
        return Ok(Vec::new());
    }
    let asking = parts(connection, &reply.info().get("parentID").text())?;
    let is_compaction = |part: &Vec<u8>| lines::kind(Json::unchecked(part)) == b"compaction";
    Ok(asking.into_iter().find(is_compaction).unwrap_or_default())
}

fn message(row: &Row) -> rusqlite::Result<Message> {
    Ok(Message {
        id: row.get(0)?,
        created: row.get(1)?,
        data: bytes(row, 2)?,
        parts: Vec::new(),
    })
}

fn parts(connection: &Connection, message: &str) -> rusqlite::Result<Vec<Vec<u8>>> {
    let mut statement = connection.prepare_cached(PARTS)?;
    let parts = statement.query_map([message], |row| bytes(row, 0))?;
    parts.collect()
}

/// A value that is no text is given as empty, and so costs only its own line.
fn bytes(row: &Row, column: usize) -> rusqlite::Result<Vec<u8>> {
    Ok(row.get_ref(column)?.as_bytes().unwrap_or_default().into())
}

/// A session's lines as one text. The database is closed between two batches.
struct Stream {
    transcript: Transcript,
    position: Position,
    batch: io::Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Stream {
    fn refill(&mut self) -> io::Result<()> {
        let (batch, has_ended) = text(&self.transcript, &mut self.position, BATCH)?;
        self.batch = io::Cursor::new(batch);
        self.has_ended = has_ended;
        Ok(())
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_used_up = self.batch.position() == self.batch.get_ref().len() as u64;
        if is_used_up && !self.has_ended {
            self.refill()?;
        }
        self.batch.read(buffer)
    }
}
