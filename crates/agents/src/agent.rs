//! The list of agents. An [`Agent`] names one in stored data, and dereferences to its [`Adapter`].

use std::ops::Deref;
use std::path::{Path, PathBuf};

use freeboard_core::event::{Detail, Entry, Line};
use serde::{Deserialize, Serialize};

use crate::{Adapter, Transcript};

/// Each folder has a unit struct of the variant's name that implements `Adapter`, and a `Reader`.
macro_rules! agents {
    ($($(#[$attribute:meta])* $name:ident in $folder:ident,)*) => {
        /// A coding agent that Freeboard knows.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Agent {
            $(#[doc = concat!("The adapter in the folder `", stringify!($folder), "`.")] $(#[$attribute])* $name,)*
        }

        impl Agent {
            /// Every agent, the default one first.
            pub const ALL: [Self; [$(Self::$name),*].len()] = [$(Self::$name),*];
        }

        impl Deref for Agent {
            type Target = dyn Adapter;

            fn deref(&self) -> &Self::Target {
                match self {
                    $(Self::$name => &crate::$folder::$name,)*
                }
            }
        }

        /// Turns a transcript's lines, in order, into events. It is an enum so that a cursor can be
        /// saved with it.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[expect(clippy::large_enum_variant, reason = "there is one for each session")]
        pub enum Reader {
            $(#[doc = concat!("The reader in the folder `", stringify!($folder), "`.")] $name(crate::$folder::Reader),)*
            /// The reader of Freeboard's own archive.
            Archived(crate::archived::Reader),
        }

        impl Reader {
            /// Adds the line's events to `entries`. False if it is not a JSON record.
            pub fn read(&mut self, line: Line, bytes: &[u8], detail: Detail, entries: &mut Vec<Entry>) -> bool {
                match self {
                    $(Self::$name(reader) => reader.read(line, bytes, detail, entries),)*
                    Self::Archived(reader) => reader.read(line, bytes, detail, entries),
                }
            }

            /// True if the line surely holds nothing but a tool's output, so that a search need not
            /// decode it.
            pub fn is_only_tool_output(&self, line: &[u8]) -> bool {
                match self {
                    $(Self::$name(reader) => crate::adapter::Shortcuts::is_only_tool_output(reader, line),)*
                    Self::Archived(reader) => crate::adapter::Shortcuts::is_only_tool_output(reader, line),
                }
            }

            /// Adds the events that follow from nothing coming after `line`, where a client does
            /// not mark a turn's end.
            pub fn at_end(&mut self, line: Line, entries: &mut Vec<Entry>) {
                match self {
                    $(Self::$name(reader) => crate::adapter::Shortcuts::at_end(reader, line, entries),)*
                    Self::Archived(_) => {}
                }
            }

            /// Whether the latest reply lacks the count of tokens that this client has always
            /// stored. Its format has then changed, and the session's fill is not known.
            pub fn lacks_count(&self) -> bool {
                match self {
                    $(Self::$name(reader) => crate::adapter::Shortcuts::lacks_count(reader),)*
                    Self::Archived(_) => false,
                }
            }

            /// Drops what it knows of old records, so that its size does not grow with the
            /// transcript.
            pub fn forget_old(&mut self) {
                match self {
                    $(Self::$name(reader) => crate::adapter::Shortcuts::forget_old(reader),)*
                    Self::Archived(reader) => crate::adapter::Shortcuts::forget_old(reader),
                }
            }

            /// Whether a line has pointed to something that it may have forgotten. The file must
            /// then be read afresh.
            pub fn needs_what_it_forgot(&self) -> bool {
                match self {
                    $(Self::$name(reader) => crate::adapter::Shortcuts::needs_what_it_forgot(reader),)*
                    Self::Archived(reader) => crate::adapter::Shortcuts::needs_what_it_forgot(reader),
                }
            }
        }
    };
}

agents! {
    ClaudeCode in claude_code,
    Codex in codex,
    #[serde(rename = "opencode")]
    OpenCode in opencode,
    Gemini in gemini,
    Copilot in copilot,
}

impl Agent {
    /// The agent that is assumed for a file or folder that no other claims, and that is set up where
    /// no agent has run yet.
    pub const DEFAULT: Self = Self::ALL[0];

    /// Where this agent is present, the default one is set up too, even before its first run. A
    /// script that prepares a new machine for the two can count on that.
    pub const PAIRED_WITH_DEFAULT: Self = Self::Codex;

    /// The agent whose profile has this id.
    pub fn with_id(id: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|agent| agent.profile().id == id)
    }

    /// The agent whose config folder `root` is.
    pub fn of_root(root: &Path) -> Self {
        Self::ALL
            .into_iter()
            .find(|agent| agent.owns_root(root))
            .unwrap_or(Self::DEFAULT)
    }

    /// The transcript at a path that the user or a hook gave. The default agent is asked last, as
    /// it takes any name.
    pub fn transcript_at(path: PathBuf) -> Transcript {
        if let Some(archived) = crate::archived::transcript_at(&path) {
            return archived;
        }
        Self::ALL
            .iter()
            .rev()
            .find_map(|agent| agent.transcript(&path))
            .expect("the default agent takes any path")
    }
}

impl Reader {
    /// The reader for a transcript's first line. [`crate::Source::reader`] says what `exact` means.
    pub fn new(transcript: &Transcript, exact: bool) -> Self {
        if transcript.is_from_archive() {
            return Self::Archived(crate::archived::Reader);
        }
        transcript.agent.reader(transcript, exact)
    }
}
