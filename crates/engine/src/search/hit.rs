//! A hit as it is shown: with its session, and with how its turn ended.

use std::path::Path;

use freeboard_agents::Transcript;
use freeboard_core::event::Line;
use freeboard_core::secret::mask;
use freeboard_core::text::one_line;
use freeboard_memory::{Excerpt, Origin};
use serde::Serialize;
use ts_rs::TS;

use super::outline::Outline;
use crate::conversation::{lines, markdown};
use crate::repo::Repo;
use crate::sessions::resume_command;

/// The lengths of an answer and of a name, in characters.
const ANSWER: usize = 400;
const NAME: usize = 80;

/// One result of a search.
#[derive(Clone, Debug, Serialize, TS)]
pub struct Hit {
    /// What was found.
    #[serde(flatten)]
    pub excerpt: Excerpt,
    /// How its turn ended, where that was with other words of the agent's.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub answer: Option<Answer>,
    /// The session's id.
    pub session: String,
    /// The name of the session's agent.
    pub agent_name: String,
    /// The name of its repository.
    pub project: String,
    /// The session's title.
    pub title: Option<String>,
    /// The user went back to before it, so it is no longer part of the conversation.
    pub rewound: bool,
    /// The transcript has gone, and this is from the archive.
    pub from_archive: bool,
    /// The command that resumes the session, while it has a transcript.
    pub resume: Option<String>,
}

/// The agent's last words in a turn.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(rename = "HitAnswer")]
pub struct Answer {
    /// The line that holds them.
    pub line: Line,
    /// Their start, masked and on one line.
    pub text: String,
}

impl Hit {
    /// `the user, 2026-03-02 09:14, line 57`.
    pub fn source(&self) -> String {
        let excerpt = &self.excerpt;
        let speaker = excerpt.speaker.as_deref().unwrap_or(excerpt.origin.name());
        let rewound = if self.rewound { " (later rewound)" } else { "" };
        let archived = if self.from_archive {
            " (from the archive)"
        } else {
            ""
        };
        format!(
            "{speaker}{rewound}{archived}, {}",
            markdown::when_and_where(excerpt.at, excerpt.line)
        )
    }
}

/// The hits for one session's excerpts, in the same order. `repo` is its repository, where that is
/// known.
pub fn of_session(
    excerpts: Vec<Excerpt>,
    transcript: &Transcript,
    outline: &Outline,
    repo: Option<Repo>,
) -> Vec<Hit> {
    let rest_of_turn = |excerpt: &Excerpt| match excerpt.origin {
        // A summary stands between turns, or quotes earlier ones.
        Origin::Summary => 0..0,
        _ => outline.rest_of_turn(excerpt.line),
    };
    let ranges: Vec<_> = excerpts.iter().map(rest_of_turn).collect();
    let mut answers = lines::last_words(transcript, &ranges)
        .unwrap_or_default()
        .into_iter();
    let home = &outline.gauge.home;
    let repo = repo.unwrap_or_else(|| Repo::of(Path::new(home)));
    // A worktree may have been removed, and a folder moved.
    let folder = if Path::new(home).is_dir() || !repo.exists() {
        home.clone()
    } else {
        repo.key()
    };
    let can_resume = !transcript.is_from_archive() && !outline.gauge.place.delegated;
    let hit = |excerpt: Excerpt| Hit {
        answer: answers.next().flatten().map(|words| Answer {
            line: words.line,
            text: one_line(&mask(&words.text), ANSWER),
        }),
        session: one_line(&transcript.id, NAME),
        agent_name: transcript.agent.profile().name.into(),
        project: one_line(&repo.project, NAME),
        title: outline.gauge.title().map(String::from),
        rewound: outline.is_rewound(excerpt.line),
        from_archive: transcript.is_from_archive(),
        resume: can_resume.then(|| resume_command(transcript, &folder)),
        excerpt,
    };
    excerpts.into_iter().map(hit).collect()
}
