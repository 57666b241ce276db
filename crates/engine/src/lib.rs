//! The services under Freeboard's command line and tray app. Each has a folder, and holds only the
//! services that it uses.

pub mod api;
mod archive;
mod child;
mod clock;
pub mod compactor;
pub mod config;
mod context;
mod conversation;
mod cores;
mod cursor;
mod delivery;
pub mod demo;
pub mod doctor;
mod eraser;
mod files;
mod forgotten;
mod history;
mod hooks;
mod instructions;
mod lessons;
mod log;
mod memory;
mod notify;
pub mod prepare;
mod projects;
pub mod remote;
mod repo;
mod report;
mod roots;
mod search;
mod sessions;
pub mod setup;
mod shell;
pub mod since;
mod state;
mod store;
mod tools;
mod usage;
mod watch;
mod wsl;

use std::sync::Arc;
use std::time::Instant;

pub use archive::{Archive, ArchiveSize};
pub use child::hide_console;
pub use compactor::Compactor;
pub use config::{Config, ConfigFiles};
pub use context::{Context, local_time};
pub use conversation::{Anchor, Conversations, Page, Passage};
pub use delivery::PinDelivery;
pub use doctor::Doctor;
pub use eraser::{Eraser, Forgot};
pub use files::Change;
pub use freeboard_agents::{Agent, HookArgs, Transcript};
pub use history::{Expiring, History, ProjectChoice, Stats};
pub use hooks::Hooks;
pub use lessons::{Lesson, Lessons};
pub use log::Log;
pub use memory::{
    Handoff, HandoffState, Items, Memory, PinGroup, PinOwner, Review, SentHandoff, WorkingState,
};
pub use notify::{Announcer, Click, Notifier};
pub use prepare::Preparer;
pub use remote::Remotes;
pub use report::{CompactionReport, Report, Reporter, SessionReport};
pub use search::{Filter, Hit, Recalled, Scope, Search, Side};
pub use sessions::{Explanation, Flags, Intent, Sessions, Timeline};
pub use setup::Setup;
pub use store::Store;
pub use tools::{AgentTools, Caller};
pub use usage::Usages;
pub use watch::{Monitor, Scanner};

use crate::cursor::CursorCache;
use crate::delivery::Deliveries;
use crate::forgotten::Forgotten;
use crate::projects::Projects;
use crate::sessions::ArchiveFolder;
use crate::state::SessionStates;

/// The services, wired together. They are cheap to make and to clone, and read nothing until asked.
#[derive(Clone)]
pub struct Engine {
    /// The process's surroundings.
    pub context: Arc<Context>,
    /// Reads and changes the settings.
    pub config: ConfigFiles,
    /// The database.
    pub store: Store,
    /// Finds a session, and says how full it is.
    pub sessions: Sessions,
    /// Audits compactions, and writes the state and handoffs.
    pub memory: Memory,
    /// Pins, dismisses and promotes items.
    pub items: Items,
    /// Says what happened while the user was away.
    pub reporter: Reporter,
    /// Searches conversations.
    pub search: Search,
    /// Reads a session as a conversation.
    pub conversations: Conversations,
    /// Answers the agent's tools.
    pub tools: AgentTools,
    /// Gets a session ready for a compaction that the user starts.
    pub preparer: Preparer,
    /// Compacts a session.
    pub compactor: Compactor,
    /// Keeps past compactions.
    pub history: History,
    /// Keeps conversations after their transcripts have gone.
    pub archive: Archive,
    /// Removes what Freeboard holds.
    pub eraser: Eraser,
    /// Finds what keeps happening in a repository.
    pub lessons: Lessons,
    /// Measures what filled a context.
    pub usages: Usages,
    /// Installs and removes the hooks and the plugin.
    pub setup: Setup,
    /// Reaches other machines.
    pub remotes: Remotes,
    /// Reads every folder and remote into a snapshot.
    pub scanner: Scanner,
    /// Shows notifications.
    pub notifier: Notifier,
    /// Checks the set-up.
    pub doctor: Doctor,
}

impl Engine {
    /// The services for a command or the app.
    pub fn new(context: Context) -> Self {
        Self::wire(context, None)
    }

    /// The service for one hook call. Its time for reading transcripts starts now.
    pub fn for_hook(context: Context) -> Hooks {
        let Self {
            context,
            config,
            sessions,
            memory,
            preparer,
            history,
            compactor,
            archive,
            lessons,
            ..
        } = Self::wire(context, Some(Instant::now() + hooks::FOLD_TIME));
        Hooks {
            context,
            config,
            states: sessions.states.clone(),
            cache: sessions.cache.clone(),
            lessons,
            archive,
            sessions,
            memory,
            preparer,
            history,
            compactor,
        }
    }

    fn wire(context: Context, deadline: Option<Instant>) -> Self {
        /// Builds a service from clones of the local variables that its fields are named after.
        macro_rules! service {
            ($service:ident { $($field:ident),* }) => { $service { $($field: $field.clone()),* } };
        }
        let context = Arc::new(context);
        let config = ConfigFiles::new(&context);
        let store = Store::new(&context.data, deadline.is_some());
        let states = SessionStates {
            top: context.data.join("sessions"),
        };
        let deliveries = Deliveries {
            states: states.clone(),
        };
        let forgotten = Forgotten {
            folder: context.data.join("forgotten"),
        };
        let archived = ArchiveFolder {
            top: context.data.join("archive"),
        };
        let projects = service!(Projects { store });
        let cache = CursorCache {
            forgotten: forgotten.clone(),
            folder: context.data.join("cache"),
            deadline,
        };
        let sessions = service!(Sessions {
            context,
            config,
            states,
            cache,
            archived,
            forgotten
        });
        let archive = service!(Archive {
            context,
            config,
            store,
            cache,
            sessions,
            projects
        });
        let memory = service!(Memory {
            projects,
            context,
            store,
            states,
            deliveries,
            cache,
            sessions
        });
        let items = service!(Items {
            store,
            states,
            deliveries,
            sessions,
            projects,
            memory
        });
        let conversations = Conversations::new(sessions.clone());
        let reporter = service!(Reporter {
            store,
            sessions,
            memory
        });
        let search = service!(Search { sessions, projects });
        let tools = service!(AgentTools {
            items,
            projects,
            context,
            sessions,
            memory,
            conversations,
            search
        });
        let usages = service!(Usages { sessions, projects });
        let lessons = service!(Lessons {
            items,
            config,
            store,
            cache,
            sessions,
            projects,
            memory
        });
        let preparer = service!(Preparer {
            states,
            sessions,
            memory
        });
        let compactor = service!(Compactor {
            context,
            config,
            states,
            sessions,
            memory
        });
        let setup = service!(Setup {
            context,
            config,
            states
        });
        let history = service!(History {
            projects,
            archive,
            setup,
            context,
            config,
            store,
            states,
            sessions,
            memory
        });
        let eraser = service!(Eraser {
            context,
            store,
            states,
            sessions,
            archive,
            items,
            history
        });
        let remotes = Remotes::new(&context, &config);
        let scanner = service!(Scanner {
            remotes,
            context,
            config,
            store,
            states,
            cache,
            sessions,
            memory,
            setup
        });
        let notifier = service!(Notifier { config, states });
        let doctor = service!(Doctor {
            context,
            config,
            store,
            setup,
            scanner
        });
        Self {
            context,
            config,
            store,
            sessions,
            memory,
            items,
            reporter,
            search,
            conversations,
            tools,
            preparer,
            compactor,
            history,
            archive,
            eraser,
            lessons,
            usages,
            setup,
            remotes,
            scanner,
            notifier,
            doctor,
        }
    }
}
