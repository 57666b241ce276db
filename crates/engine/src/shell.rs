//! Text that a person or an agent will paste into a shell.

/// One word for a POSIX shell or PowerShell, quoted only if it needs to be.
pub fn quote(word: &str) -> String {
    if !word.is_empty()
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || "-_./:".contains(c))
    {
        return word.into();
    }
    format!(
        "'{}'",
        word.replace('\'', if cfg!(windows) { "''" } else { r"'\''" })
    )
}
