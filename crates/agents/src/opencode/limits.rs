//! OpenCode's formula for its trigger. A model's limits are not in the database, so they come from
//! the settings or the client's copy of its catalogue.

use std::path::{Path, PathBuf};

use anyhow::Result;
use freeboard_core::event::Tokens;
use freeboard_core::gauge::Gauge;
use freeboard_core::limit::{AtTrigger, Nominal, Source, Tier};
use freeboard_core::text::grouped;

use super::folders;
use crate::json::Json;
use crate::settings::{strongest, without_comments};
use crate::worktree::worktree_top;
use crate::{Knobs, Settings, Transcript};

const OUTPUT_VARIABLE: &str = "OPENCODE_EXPERIMENTAL_OUTPUT_TOKEN_MAX";
const OFF_VARIABLE: &str = "OPENCODE_DISABLE_AUTOCOMPACT";
/// The variables that bear on the trigger.
pub const VARIABLES: [&str; 2] = [OUTPUT_VARIABLE, OFF_VARIABLE];

/// The most that the client keeps free for a reply, and the most of that where a model has its own
/// limit on input.
const MOST_OUTPUT: Tokens = 32_000;
const MOST_RESERVED: Tokens = 20_000;
/// The window that is assumed of a model which nothing describes, and the larger ones that it may
/// turn out to have.
const USUAL_WINDOW: Tokens = 200_000;
const LARGER_WINDOWS: [Tokens; 3] = [262_144, 400_000, 1_000_000];

const CONTEXT: &str = "limit.context";
const INPUT: &str = "limit.input";
const OUTPUT: &str = "limit.output";
const AUTO: &str = "compaction.auto";
const RESERVED: &str = "compaction.reserved";

/// All that the formula takes.
pub struct Figures {
    /// The model's window.
    pub context: Tokens,
    /// The model's limit on a request, where it has one.
    pub input: Option<Tokens>,
    /// What the client lets one reply take.
    pub output: Tokens,
    /// The setting `compaction.reserved`.
    pub reserved: Option<Tokens>,
}

impl Figures {
    pub fn trigger(&self) -> Tokens {
        match self.input {
            Some(input) => input.saturating_sub(self.kept_free()),
            None => self.context.saturating_sub(self.kept_free()),
        }
    }

    fn kept_free(&self) -> Tokens {
        match self.input {
            Some(_) => self.reserved.unwrap_or(self.output.min(MOST_RESERVED)),
            None => self.output,
        }
    }

    fn tier(&self) -> Tier {
        Tier {
            window: self.context,
            trigger: self.trigger(),
            ceiling: self.context,
            at_trigger: AtTrigger::Compacts,
        }
    }

    fn step(&self) -> String {
        let limit = match self.input {
            Some(input) => format!("the model's limit of {} on a request", grouped(input)),
            None => "that".into(),
        };
        format!(
            "OpenCode keeps {} of {limit} free, and compacts at {}.",
            grouped(self.kept_free()),
            grouped(self.trigger())
        )
    }
}

/// The knobs of every file that bears on one session, the strongest first.
struct Layers(Vec<(PathBuf, Knobs)>);

impl Layers {
    fn read(transcript: &Transcript, gauge: &Gauge, settings: &mut Settings) -> Self {
        let model = gauge.model.as_deref().unwrap_or_default();
        let mut files = project_files(Path::new(&gauge.home));
        let root = transcript.root.as_deref();
        if let Some(root) = root {
            let config = folders::config(root, &settings.home);
            let names = ["opencode.jsonc", "opencode.json", "config.json"];
            files.extend(names.map(|name| config.join(name)));
        }
        let mut layers = Vec::new();
        for file in files {
            let knobs = settings.read_about(&file, model, |text| from_settings(text, model));
            layers.push((file, knobs));
        }
        if let Some(root) = root {
            let file = folders::cache(root, &settings.home).join("models.json");
            let parse = |text: &str| Ok(limits_of(Json::unchecked(text.as_bytes()), model));
            let knobs = settings.read_about(&file, model, parse);
            layers.push((file, knobs));
        }
        Self(layers)
    }

    fn get(&self, key: &str) -> Option<(&str, &Path)> {
        strongest(&self.0, key)
    }

    fn count(&self, key: &str) -> Option<Tokens> {
        Json::unchecked(self.get(key)?.0.as_bytes()).number()
    }
}

/// The settings files from a session's folder up to the top of its worktree, the strongest first.
fn project_files(folder: &Path) -> Vec<PathBuf> {
    if !folder.is_absolute() {
        return Vec::new();
    }
    let top = worktree_top(folder).unwrap_or(folder);
    let mut files = Vec::new();
    for inner in [".opencode", ""] {
        for above in folder
            .ancestors()
            .take_while(|above| above.starts_with(top))
        {
            let names = ["opencode.jsonc", "opencode.json"];
            files.extend(names.map(|name| above.join(inner).join(name)));
        }
    }
    files
}

fn from_settings(text: &str, model: &str) -> Result<Knobs> {
    let text = without_comments(text)?.to_string();
    let settings = Json::parse(text.as_bytes());
    let mut knobs = limits_of(settings.get("provider"), model);
    add(&mut knobs, settings, &[AUTO, RESERVED]);
    Ok(knobs)
}

/// The limits of `model`, which is `provider/id`, in a table of providers.
fn limits_of(providers: Json, model: &str) -> Knobs {
    let (provider, id) = model.split_once('/').unwrap_or_default();
    let described = providers.within(provider).within("models").get(id);
    let mut knobs = Knobs::new();
    add(&mut knobs, described, &[CONTEXT, INPUT, OUTPUT]);
    knobs
}

fn add(knobs: &mut Knobs, holder: Json, keys: &[&str]) {
    for key in keys {
        let value = key.split('.').fold(holder, Json::get);
        if value.number().is_some() || value.is_true() || value.is_false() {
            knobs.insert((*key).into(), value.source());
        }
    }
}

pub fn nominal(
    transcript: &Transcript,
    gauge: &Gauge,
    settings: &mut Settings,
    shell: Option<&Knobs>,
    forced: Option<Tokens>,
) -> Nominal {
    let layers = Layers::read(transcript, gauge, settings);
    let positive = |key| layers.count(key).filter(|count| *count > 0);
    let variable = |name| shell.and_then(|shell| shell.get(name)).map(String::as_str);
    let (context, mut source, origin) = match (forced, positive(CONTEXT), layers.get(CONTEXT)) {
        (Some(window), ..) => (
            window,
            Source::Override,
            "from your override in Freeboard".into(),
        ),
        (_, Some(window), Some((_, file))) if file.ends_with("models.json") => (
            window,
            Source::Default,
            "from OpenCode's catalogue of models".into(),
        ),
        (_, Some(window), Some((_, file))) => {
            (window, Source::Settings, format!("from {}", file.display()))
        }
        _ => (
            USUAL_WINDOW,
            Source::Assumed,
            "assumed, as no file of OpenCode's describes this model".into(),
        ),
    };
    let most_output = variable(OUTPUT_VARIABLE).and_then(|count| count.parse().ok());
    let most_output = most_output.unwrap_or(MOST_OUTPUT);
    let figures = Figures {
        context,
        input: if forced.is_some() {
            None
        } else {
            positive(INPUT)
        },
        output: positive(OUTPUT).map_or(most_output, |output| output.min(most_output)),
        reserved: layers.count(RESERVED),
    };
    let mut steps = vec![format!("The window is {}, {origin}.", grouped(context))];
    let mut tier = figures.tier();
    let switch = match (layers.get(AUTO), variable(OFF_VARIABLE)) {
        (_, Some("1" | "true")) => Some(OFF_VARIABLE.into()),
        (Some(("false", file)), _) => Some(format!("`{AUTO}` in {}", file.display())),
        _ => None,
    };
    if let Some(switch) = switch {
        tier.trigger = figures.input.unwrap_or(context);
        tier.at_trigger = AtTrigger::Stops;
        if source == Source::Default {
            source = Source::Settings;
        }
        steps.push(format!(
            "{switch} turns auto-compaction off, so the session stops at {}.",
            grouped(tier.trigger)
        ));
    } else {
        steps.push(figures.step());
    }
    let larger = |context| {
        Figures {
            context,
            input: None,
            ..figures
        }
        .tier()
    };
    Nominal {
        tier,
        source,
        others: LARGER_WINDOWS.map(larger).into(),
        raises_to: None,
        runs_past: false,
        knows_ceiling: false,
        steps,
    }
}
