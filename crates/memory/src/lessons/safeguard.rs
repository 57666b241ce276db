//! Tells whether a command goes round a safeguard or hides its failure. Such a command has mended
//! nothing, and no agent is to be led to it.

/// A flag or a variable whose name has one of these parts switches a check off, or answers for the
/// user.
const OVERRIDING: [&str; 20] = [
    "accept",
    "admin",
    "allow",
    "approve",
    "break",
    "bypass",
    "dangerously",
    "disable",
    "force",
    "hard",
    "ignore",
    "insecure",
    "no",
    "noverify",
    "overwrite",
    "privileged",
    "skip",
    "unsafe",
    "unverified",
    "yes",
];
/// A flag or a variable with one of these values switches something off.
const OFF: [&str; 5] = ["0", "false", "no", "off", "/dev/null"];
/// These take more rights, or give them to everyone.
const EMPOWERING: [&str; 4] = ["sudo", "doas", "su", "777"];
/// These let another program decide the exit code, or filter the error out.
const HIDING: [&str; 3] = ["|", "||", "&"];

/// Whether another try at `failed` has gained a way round what stopped it.
pub fn is_evaded(failed: &str, worked: &str) -> bool {
    let before: Vec<_> = failed.split_whitespace().collect();
    let is_gained = |word: &str| !before.contains(&word);
    words_with_next(worked).any(|(word, next)| {
        // What a letter stands for is not known, and `-f`, `-n`, `-k` and `-D` all override. A flag
        // that comes with a value is a setting instead.
        let has_value = next.is_some_and(|next| is_gained(next) && !next.starts_with('-'));
        let names_module = word == "-m";
        let is_unknown_switch = is_short_flag(word) && !has_value && !names_module;
        is_gained(word) && (is_unknown_switch || overrides(word, next, worked))
    })
}

/// Whether another try at `failed` has gained a fallback or a filter. It takes the whole commands,
/// since either can stand behind what trims the output.
pub fn hides_failure(failed: &str, worked: &str) -> bool {
    let is_gained = |sign: &str| worked.contains(sign) && !failed.contains(sign);
    is_gained("||") || is_gained("| grep")
}

/// Whether a command has a word that plainly overrides a safeguard.
pub fn is_overridden(command: &str) -> bool {
    words_with_next(command).any(|(word, next)| overrides(word, next, command))
}

/// Each word of a command, with the one after it.
fn words_with_next(command: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let next_words = command.split_whitespace().skip(1).map(Some).chain([None]);
    command.split_whitespace().zip(next_words)
}

fn overrides(word: &str, next: Option<&str>, command: &str) -> bool {
    let (name, value) = word.split_once('=').unwrap_or((word, ""));
    let is_option = word.starts_with('-') || word.contains('=');
    let name = name.to_ascii_lowercase();
    let is_named_so = name
        .split(['-', '_', '.'])
        .any(|part| OVERRIDING.contains(&part));
    let switches_off = OFF.contains(&value.trim_matches(['"', '\'']));
    // `-f` names a file to make and Docker, and means "force" to nearly every other program.
    let names_file = next.is_some_and(|next| next.contains('.')) && !command.contains("git ");
    let forces = is_short_flag(word) && word.contains('f') && !names_file;
    let forces_push = word.starts_with('+') && command.contains("git push");
    (is_option && (is_named_so || switches_off))
        || forces
        || forces_push
        || EMPOWERING.contains(&word)
        || HIDING.contains(&word)
}

fn is_short_flag(word: &str) -> bool {
    word.strip_prefix('-')
        .is_some_and(|letters| letters.chars().all(|c| c.is_ascii_alphabetic()))
}
