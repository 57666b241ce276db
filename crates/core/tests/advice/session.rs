use freeboard_core::advice::{Advisor, Signal, Signals};
use freeboard_core::event::*;
use freeboard_core::gauge::Gauge;
use freeboard_core::snapshot::{Advice, Forecast, State};
use jiff::Timestamp;

pub const TRIGGER: Tokens = 167_000;
pub const GREEN: &str = "test result: ok. 12 passed; 0 failed";
pub const RED: &str = "test result: FAILED. 11 passed; 1 failed";

#[derive(Clone, Default)]
pub struct Session {
    pub gauge: Gauge,
    pub advisor: Advisor,
    line: Line,
    seconds: i64,
}

impl Session {
    /// One short exchange, then a second prompt, with the context at `percent` of the trigger.
    pub fn at(percent: u64) -> Self {
        let mut session = Self::default();
        session
            .prompt("Add discount codes")
            .reply(TRIGGER * percent / 100 + 1)
            .pause()
            .prompt("Go on");
        session
    }

    pub fn send(&mut self, event: Event) -> &mut Self {
        self.line += 1;
        let entry = Entry {
            line: self.line,
            at: Timestamp::from_second(self.seconds).ok(),
            event,
        };
        self.gauge.apply(&entry);
        self.advisor.apply(&entry, &self.gauge);
        self
    }

    pub fn wait(&mut self, seconds: i64) -> &mut Self {
        self.seconds += seconds;
        self
    }

    pub fn say(&mut self, text: &str, via: Via) -> &mut Self {
        self.send(Event::Said(Said {
            text: text.into(),
            via,
        }))
    }

    pub fn prompt(&mut self, text: &str) -> &mut Self {
        self.say(text, Via::Prompt)
    }

    pub fn reply(&mut self, grown: Tokens) -> &mut Self {
        let tokens = self.gauge.tokens + grown;
        self.send(Event::Reply(Reply {
            tokens,
            input: tokens,
            continues: false,
            iterated: false,
        }))
    }

    pub fn pause(&mut self) -> &mut Self {
        self.send(Event::Text("Done.".into())).send(Event::Pause)
    }

    pub fn turn(&mut self, grown: Tokens, seconds: i64) -> &mut Self {
        self.prompt("More").wait(seconds).reply(grown).pause()
    }

    pub fn call(&mut self, action: Action) -> &mut Self {
        self.reply(0);
        self.send(Event::Call(Call {
            id: self.line.to_string(),
            tool: "Tool".into(),
            action,
        }))
    }

    pub fn act(&mut self, action: Action, ending: Ending, text: &str) -> &mut Self {
        let id = (self.call(action).line - 1).to_string();
        self.send(Event::Outcome(Outcome {
            id,
            ending,
            exit: None,
            bytes: text.len() as u64,
            text: text.into(),
        }))
    }

    pub fn run(&mut self, command: &str, output: &str) -> &mut Self {
        self.act(
            Action::Run {
                command: command.into(),
            },
            Ending::Succeeded,
            output,
        )
    }

    pub fn fail(&mut self, command: &str, output: &str) -> &mut Self {
        self.act(
            Action::Run {
                command: command.into(),
            },
            Ending::Failed,
            output,
        )
    }

    pub fn edit(&mut self, path: &str) -> &mut Self {
        self.act(Action::Edit { path: path.into() }, Ending::Succeeded, "")
    }

    pub fn read(&mut self, path: &str, text: &str) -> &mut Self {
        self.act(
            Action::Read {
                path: path.into(),
                part: None,
            },
            Ending::Succeeded,
            text,
        )
    }

    pub fn commit(&mut self) -> &mut Self {
        self.run("git commit -am codes", "[main 1a2b3c4] codes")
    }

    pub fn tasks(&mut self, statuses: &[TaskStatus]) -> &mut Self {
        let task = |(id, status): (usize, &TaskStatus)| Task {
            id: id.to_string(),
            text: "Task".into(),
            status: *status,
        };
        self.send(Event::Tasks(TaskChange::Replace(
            statuses.iter().enumerate().map(task).collect(),
        )))
    }

    pub fn compact(&mut self) -> &mut Self {
        let id = self.line.to_string();
        let preserved = Vec::new();
        self.send(Event::Compacted(Boundary {
            id,
            cause: Cause::Manual,
            pre_tokens: None,
            post_tokens: None,
            preserved,
        }))
    }

    pub fn signals(&self) -> Vec<Signal> {
        self.advisor
            .signs(&self.gauge, State::Idle)
            .iter()
            .map(|sign| sign.signal)
            .collect()
    }

    pub fn advice(&self, state: State) -> Option<Advice> {
        self.advisor
            .advice(&self.gauge, TRIGGER, state, &Signals::ALL)
    }

    pub fn forecast(&self, state: State) -> Option<Forecast> {
        self.advisor.forecast(&self.gauge, TRIGGER, state)
    }

    pub fn warns(&self, state: State) -> bool {
        self.advisor.warns_early(&self.gauge, TRIGGER, state)
    }
}
