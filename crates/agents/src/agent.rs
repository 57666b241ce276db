//! The list of agents. An [`Agent`] names one in stored data, and dereferences to its [`Adapter`].

use std::ops::Deref;
use std::path::{Path, PathBuf};

use freeboard_core::event::{Detail, Entry, Line};
use serde::{Deserialize, Serialize};

use crate::{Adapter, Transcript};

/// Each folder has a unit struct of the variant's name that implements `Adapter`, and a `Reader`.
macro_rules! agents {
    ($($name:ident in $folder:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Agent {
            $($name,)*
        }

        impl Agent {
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

        /// Turns a transcript's lines, in order, into events. It is an enum so that a cursor can be saved with it.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[expect(clippy::large_enum_variant, reason = "there is one for each session")]
        pub enum Reader {
            $($name(crate::$folder::Reader),)*
        }

        impl Reader {
            /// Adds the line's events to `entries`. False if it is not a JSON record.
            pub fn read(&mut self, line: Line, bytes: &[u8], detail: Detail, entries: &mut Vec<Entry>) -> bool {
                match self {
                    $(Self::$name(reader) => reader.read(line, bytes, detail, entries),)*
                }
            }

            /// True if the line surely holds nothing but a tool's output, so that a search need not decode it.
            pub fn is_only_tool_output(&self, line: &[u8]) -> bool {
                match self {
                    $(Self::$name(reader) => crate::adapter::Shortcuts::is_only_tool_output(reader, line),)*
                }
            }

            /// Drops what it knows of old records, so that its size does not grow with the transcript.
            pub fn forget_old(&mut self) {
                match self {
                    $(Self::$name(reader) => crate::adapter::Shortcuts::forget_old(reader),)*
                }
            }

            /// Whether a line has pointed to something that it may have forgotten. The file must then be read afresh.
            pub fn needs_what_it_forgot(&self) -> bool {
                match self {
                    $(Self::$name(reader) => crate::adapter::Shortcuts::needs_what_it_forgot(reader),)*
                }
            }
        }
    };
}

agents! {
    ClaudeCode in claude_code,
    Codex in codex,
}

impl Agent {
    /// The agent that is assumed for a file or folder that no other claims, and that is set up even before its first run.
    pub const DEFAULT: Self = Self::ALL[0];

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

    /// The transcript at a path that the user or a hook gave. The default agent is asked last, as it takes any name.
    pub fn transcript_at(path: PathBuf) -> Transcript {
        Self::ALL
            .iter()
            .rev()
            .find_map(|agent| agent.transcript(&path))
            .expect("the default agent takes any path")
    }
}

impl Reader {
    pub fn new(transcript: &Transcript, exact: bool) -> Self {
        transcript.agent.reader(transcript, exact)
    }
}
