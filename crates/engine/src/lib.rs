//! The services under Freeboard's command line and tray app. Each has a folder, and holds only the services that it uses.

mod child;
pub mod compactor;
pub mod config;
mod context;
mod conversation;
mod cursor;
pub mod demo;
pub mod doctor;
mod files;
mod history;
mod hooks;
mod log;
mod memory;
mod notify;
pub mod prepare;
pub mod remote;
mod repo;
mod report;
mod roots;
mod search;
mod sessions;
pub mod setup;
mod shell;
mod state;
mod store;
mod tools;
mod watch;
mod wsl;

use std::sync::Arc;
use std::time::Instant;

pub use compactor::Compactor;
pub use config::{Config, ConfigFiles};
pub use context::{Context, local_time};
pub use conversation::{Anchor, Conversations, Page, Passage};
pub use doctor::Doctor;
pub use files::Change;
pub use freeboard_agents::{Agent, HookArgs, HookCall, Transcript};
pub use history::{Expiring, History, ProjectChoice, Stats};
pub use hooks::{Answer, Hooks};
pub use log::Log;
pub use memory::{Handoff, Memory, PinGroup, PinOwner, Review, WorkingState};
pub use notify::{Announcer, Click, Notifier};
pub use prepare::Preparer;
pub use remote::Remotes;
pub use report::{CompactionReport, Report, Reporter, SessionReport};
pub use search::{Hit, Recalled, Scope, Search};
pub use sessions::{Explanation, Flags, Intent, Sessions, Timeline};
pub use setup::Setup;
pub use store::Store;
pub use tools::{AgentTools, Caller, ToolCall};
pub use watch::{Monitor, Scanner};

use crate::cursor::CursorCache;
use crate::state::SessionStates;

/// The services, wired together. They are cheap to make and to clone, and read nothing until asked.
#[derive(Clone)]
pub struct Engine {
    pub context: Arc<Context>,
    pub config: ConfigFiles,
    pub store: Store,
    pub sessions: Sessions,
    pub memory: Memory,
    pub reporter: Reporter,
    pub search: Search,
    pub conversations: Conversations,
    pub tools: AgentTools,
    pub preparer: Preparer,
    pub compactor: Compactor,
    pub history: History,
    pub setup: Setup,
    pub remotes: Remotes,
    pub scanner: Scanner,
    pub notifier: Notifier,
    pub doctor: Doctor,
}

impl Engine {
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
            ..
        } = Self::wire(context, Some(Instant::now() + hooks::FOLD_TIME));
        let (states, cache) = (sessions.states.clone(), sessions.cache.clone());
        Hooks {
            context,
            config,
            states,
            cache,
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
        let cache = CursorCache {
            folder: context.data.join("cache"),
            deadline,
        };
        let sessions = service!(Sessions {
            context,
            config,
            states,
            cache
        });
        let memory = service!(Memory {
            context,
            store,
            states,
            cache,
            sessions
        });
        let conversations = Conversations::new(sessions.clone());
        let reporter = service!(Reporter {
            store,
            sessions,
            memory
        });
        let search = service!(Search { sessions });
        let tools = service!(AgentTools {
            context,
            sessions,
            memory,
            conversations,
            search
        });
        let preparer = service!(Preparer {
            states,
            sessions,
            memory
        });
        let compactor = service!(Compactor {
            context,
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
            setup,
            context,
            config,
            store,
            states,
            sessions,
            memory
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
            reporter,
            search,
            conversations,
            tools,
            preparer,
            compactor,
            history,
            setup,
            remotes,
            scanner,
            notifier,
            doctor,
        }
    }
}
