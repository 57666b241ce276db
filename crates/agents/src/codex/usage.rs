//! Which of a rollout's many usage figures are replies of the conversation.
//!
//! A `token_usage_record` follows a response at once; its `token_count` comes when the response's
//! tools are done, and can repeat. Requests for a compaction leave both, and older clients write
//! only the second.

use freeboard_core::event::{Event, Line, Reply, Tokens};
use serde::{Deserialize, Serialize};

use crate::json::Json;
use crate::output::Output;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// The count of the last reply, or the client's estimate since.
    pub tokens: Tokens,
    stage: Stage,
    /// Tool output since the response began, which its count does not hold.
    uncounted: u64,
    /// The size of the encrypted reasoning of earlier turns, and of this one.
    reasoning: (u64, u64),
    /// The server leaves earlier reasoning out of its count, so the client adds it.
    adds_reasoning: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Stage {
    #[default]
    Counted,
    /// A response began on this line.
    Responding(Line),
    Summarising,
    Compacted,
}

impl Usage {
    pub fn respond(&mut self, line: Line) {
        if !matches!(self.stage, Stage::Responding(_)) {
            self.stage = Stage::Responding(line);
            self.uncounted = 0;
        }
    }

    pub fn summarise(&mut self) {
        self.stage = Stage::Summarising;
    }

    pub fn compact(&mut self) {
        self.stage = Stage::Compacted;
        self.reasoning = (0, 0);
    }

    pub fn start_turn(&mut self) {
        self.stage = Stage::Counted;
        self.uncounted = 0;
    }

    pub fn hear_user(&mut self) {
        self.reasoning = (self.reasoning.0 + self.reasoning.1, 0);
    }

    /// The client takes the decoded size, less a fixed overhead.
    pub fn reason(&mut self, encrypted: Json) {
        self.reasoning.1 += (encrypted.size() * 3 / 4).saturating_sub(650);
    }

    pub fn add_output(&mut self, bytes: u64) {
        self.uncounted += bytes;
    }

    /// Takes in a `token_usage_record`. It counts as a reply only after a response of the
    /// conversation, since a compaction's request leaves one too.
    pub fn record(&mut self, usage: Json, out: &mut Output) {
        if let Stage::Responding(line) = self.stage {
            self.reply(usage, line, out);
        }
    }

    pub fn count(&mut self, info: Json, out: &mut Output) {
        let usage = info.within("last_token_usage");
        let Some(total) = usage.get("total_tokens").number() else {
            return;
        };
        // Clients from 0.119 to 0.142 do not write this field, and add the reasoning.
        self.adds_reasoning = !info.get("last_usage_includes_reasoning").is_true();
        let measured = usage
            .get("input_tokens")
            .number()
            .is_some_and(|input| input > 0);
        match self.stage {
            Stage::Compacted if !measured => {
                self.tokens = total;
                self.stage = Stage::Counted;
                out.push(Event::Estimate(total));
            }
            // A proxy gave no input count. The gauge makes an estimate for such a reply.
            Stage::Responding(line)
                if !measured && usage.get("output_tokens").number().unwrap_or(0) == total =>
            {
                self.reply(usage, line, out);
            }
            // After a request that was refused as too long, the figure is no context size.
            _ if !measured => {}
            Stage::Responding(line) => self.reply(usage, line, out),
            Stage::Counted | Stage::Compacted if total != self.tokens => {
                self.reply(usage, out.line, out)
            }
            _ => {}
        }
    }

    fn reply(&mut self, usage: Json, line: Line, out: &mut Output) {
        let Some((tokens, input)) = usage
            .get("total_tokens")
            .number()
            .zip(usage.get("input_tokens").number())
        else {
            return;
        };
        self.tokens = tokens;
        self.stage = Stage::Counted;
        let event = Event::Reply(Reply {
            tokens,
            input,
            continues: false,
            iterated: false,
        });
        out.on_line(line).push(event);
        if out.full()
            && let Some(cached) = usage.get("cached_input_tokens").number()
        {
            out.push(Event::CacheWritten(input.saturating_sub(cached)));
        }
        let bytes = std::mem::take(&mut self.uncounted)
            + if self.adds_reasoning {
                self.reasoning.0
            } else {
                0
            };
        // With no input count, the gauge's estimate already holds the tool output.
        if bytes > 0 && input > 0 {
            out.push(Event::Added {
                bytes,
                message: false,
            });
        }
    }
}
