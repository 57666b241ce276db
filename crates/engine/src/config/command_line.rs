//! Splits a command that the user typed into its program and arguments.

/// The words of a line as the user's shell would take it. `None` where a quote is not closed.
pub fn split(line: &str) -> Option<Vec<String>> {
    if cfg!(windows) {
        split_as_windows(line)
    } else {
        shlex::split(line)
    }
}

/// On Windows a backslash is part of a path. An apostrophe quotes only at the start of a word,
/// since a user's folder may have one in its name.
fn split_as_windows(line: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut open_quote = None;
    for character in line.chars() {
        if open_quote == Some(character) {
            open_quote = None;
        } else if open_quote.is_some() {
            word.get_or_insert_default().push(character);
        } else if character == '"' || (character == '\'' && word.is_none()) {
            open_quote = Some(character);
            word.get_or_insert_default();
        } else if character.is_whitespace() {
            words.extend(word.take());
        } else {
            word.get_or_insert_default().push(character);
        }
    }
    words.extend(word);
    open_quote.is_none().then_some(words)
}

#[test]
fn a_windows_path_keeps_its_backslashes() {
    assert_eq!(
        split_as_windows(
            r#""C:\Program Files\ssh.exe"  -i C:\Users\O'Neil\id build '/my tools/freeboard'"#
        )
        .unwrap(),
        [
            r"C:\Program Files\ssh.exe",
            "-i",
            r"C:\Users\O'Neil\id",
            "build",
            "/my tools/freeboard"
        ]
    );
    assert_eq!(split_as_windows("ssh \"build"), None);
}
