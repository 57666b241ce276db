//! Which commands and tools change something outside the working copy.

use freeboard_core::advice::shell;
use freeboard_core::text::file_name;

/// A package manager names its task within this many arguments, as in `pnpm -r run deploy`.
const TASK_REACH: usize = 3;

/// Programs, and the words after them that do.
const EFFECTS: [(&str, &str); 7] = [
    ("git", "push merge rebase cherry-pick revert"),
    ("gh glab", "create merge close comment edit ready review"),
    (
        "npm pnpm yarn cargo twine gem poetry uv docker",
        "publish upload push",
    ),
    (
        "terraform tofu kubectl helm pulumi",
        "apply destroy delete install upgrade up",
    ),
    ("alembic goose dbmate", "upgrade downgrade up down"),
    (
        "curl http",
        "POST PUT PATCH DELETE -XPOST -XPUT -XDELETE -d --data --json",
    ),
    ("mail mailx sendmail mutt msmtp swaks", ""),
];
/// The names of scripts and tasks that do.
const TASKS: &str = "migrate deploy send";
/// Programs that run the script named after them. Any other only reads it.
const INTERPRETERS: &str =
    "python python3 bash sh zsh node tsx ts-node deno bun ruby php perl pwsh";
const FILE_TOOLS: &str = "rm cp mv chmod touch go gofmt ruff eslint prettier";
const REHEARSALS: &str = "--dry-run --help --check --abort --plan status --version";
/// The programs to which `-n` means a rehearsal. To others it is a namespace or a name.
const REHEARSE_ON_N: &str = "git make just cargo bash sh zsh";
/// What another program's tool is named where it changes something.
const TOOL_VERBS: &str =
    "send create post update delete publish merge reply add save write upload comment close";

/// Parts of the names of tools, and of their servers, that read the web.
const WEB_TOOLS: &str = "fetch web browse chrome playwright puppeteer crawl scrape brave tavily \
                         perplexity exa_ context7 url";

pub(super) fn among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub(super) fn has_effect(step: &[String]) -> bool {
    let words: Vec<&str> = step.iter().map(String::as_str).collect();
    let Some((&program, arguments)) = launched(&words).split_first() else {
        return false;
    };
    let runs_task = || {
        let is_run =
            |word: &&&str| !word.contains(['.', '/']) || among(INTERPRETERS, file_name(program));
        names_task(program)
            || arguments
                .iter()
                .take(2)
                .filter(is_run)
                .any(|word| names_task(word))
    };
    let acts = match EFFECTS
        .iter()
        .find(|(programs, _)| among(programs, program))
    {
        Some((_, "")) => true,
        Some(("curl http", verbs)) => {
            let is_local = |word: &&str| {
                ["localhost", "127.0.0.1"]
                    .iter()
                    .any(|host| word.contains(host))
            };
            arguments.iter().any(|word| among(verbs, word)) && !arguments.iter().any(is_local)
        }
        // A commit that is taken back must not stand alone as done.
        Some(("git", _)) if arguments.first() == Some(&"reset") => {
            arguments.iter().any(|word| word.contains(['~', '^']))
        }
        Some(("git", verbs)) => arguments.first().is_some_and(|verb| among(verbs, verb)),
        Some((programs, verbs)) => {
            let plain = || arguments.iter().filter(|word| !word.starts_with('-'));
            // A flag's value may stand before the verb.
            let reach = 2 + arguments
                .iter()
                .step_by(2)
                .take_while(|word| word.starts_with('-'))
                .count();
            plain().take(reach).any(|word| among(verbs, word))
                || (programs.starts_with("npm")
                    && arguments
                        .iter()
                        .take(TASK_REACH)
                        .any(|word| names_task(word)))
        }
        None => !among(FILE_TOOLS, program) && runs_task(),
    };
    let rehearses = |word: &&str| {
        among(REHEARSALS, word.split('=').next().unwrap_or(word))
            || (*word == "-n" && among(REHEARSE_ON_N, program))
    };
    acts && !shell::is_test_run(&step.join(" ")) && !arguments.iter().any(rehearses)
}

/// Without the programs that only start the next in some environment.
fn launched<'a>(mut words: &'a [&'a str]) -> &'a [&'a str] {
    while let [
        "uv" | "poetry" | "pipenv" | "pdm" | "hatch",
        "run",
        rest @ ..,
    ]
    | ["bundle" | "pnpm" | "npm", "exec", rest @ ..]
    | ["python" | "python3", "-m", rest @ ..]
    | ["npx" | "bunx" | "uvx", rest @ ..] = words
    {
        words = &rest[rest.iter().take_while(|word| word.starts_with('-')).count()..];
    }
    words
}

fn names_task(word: &str) -> bool {
    !word.starts_with('-')
        && file_name(word)
            .split([':', '.', '_', '-'])
            .any(|part| among(TASKS, part))
}

/// Whether the name of another program's tool says that it changes something.
pub fn tool_has_effect(tool: &str) -> bool {
    let own_name = tool.rsplit("__").next().unwrap_or(tool);
    let mut parts = own_name
        .split(['_', '-'])
        .map(|part| part.split(char::is_uppercase).next().unwrap_or(part));
    !["get", "list", "read", "search"]
        .iter()
        .any(|verb| own_name.starts_with(verb))
        && parts.any(|part| among(TOOL_VERBS, part))
}

/// Whether the name of another program's tool says that it gets something from the web.
pub fn tool_fetches(tool: &str) -> bool {
    let name = tool.to_ascii_lowercase();
    WEB_TOOLS.split(' ').any(|word| name.contains(word))
}
