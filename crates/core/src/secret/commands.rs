//! Secrets that the program which is given them gives away: `curl -u name:…`, `mysql -p…`,
//! `echo … | sudo -S`.
//!
//! A flag with a telling name, such as `--password`, needs no entry here.

use super::value::is_stand_in;
use super::{Span, Word, head};
use crate::text::tail;

/// How far a command is read, in bytes.
const LONGEST_COMMAND: usize = 1_000;

/// Words of a command that reads a secret from stdin.
const STDIN_READERS: [&str; 12] = [
    "--password-stdin",
    "--with-token",
    "--with-api-key",
    "--passphrase-fd",
    "sudo -S",
    "chpasswd",
    "passwd --stdin",
    "secret set",
    "secret put",
    "secret create",
    "secrets create",
    "env add",
];

/// How a program takes a secret.
#[derive(Clone, Copy)]
enum Takes {
    /// As the argument after one of these: `-p secret`.
    After(&'static [&'static str]),
    /// Joined to this flag: `-psecret`.
    Joined(&'static str),
    /// After a name and a separator, in the argument of one of these flags: `-u name:secret`.
    Login(&'static [&'static str], char),
    /// After this separator, in an argument that is no flag: `name/secret@host`.
    Within(char),
    /// As its last argument, if one of these is among the others.
    Last(&'static [&'static str]),
}

/// The ways in which a program takes a secret. `login` and `secret` are subcommands of many
/// programs.
fn ways_of(program: &str) -> &'static [Takes] {
    use Takes::{After, Joined, Last, Login, Within};
    match program {
        "curl" => &[
            Login(&["-u", "--user", "-U", "--proxy-user"], ':'),
            Login(&["-b", "--cookie"], '='),
            After(&["--oauth2-bearer"]),
        ],
        "http" | "https" | "xh" => &[Login(&["-a", "--auth"], ':')],
        "lftp" => &[Login(&["-u"], ',')],
        "smbclient" | "rpcclient" => &[Login(&["-U", "--user"], '%')],
        "mysql" | "mysqldump" | "mysqladmin" | "mariadb" | "mariadb-dump" | "7z" | "7za"
        | "rar" | "unrar" => &[Joined("-p")],
        "login" | "sshpass" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "cqlsh"
        | "cypher-shell" | "twine" | "unlock-keychain" => &[After(&["-p"])],
        "sqlcmd" | "bcp" | "mosquitto_pub" | "mosquitto_sub" | "ipmitool" | "zip" | "unzip" => {
            &[After(&["-P"])]
        }
        "ldapsearch" | "ldapadd" | "ldapmodify" | "ldapwhoami" | "add-generic-password" => {
            &[After(&["-w"])]
        }
        "redis-cli" | "valkey-cli" => &[After(&["-a", "AUTH", "auth"])],
        "ssh-keygen" => &[After(&["-N", "-P"])],
        "openssl" => &[
            After(&["-k", "-K", "-hmac"]),
            Login(&["-pass", "-passin", "-passout"], ':'),
        ],
        "ConvertTo-SecureString" => &[After(&["ConvertTo-SecureString", "-String"])],
        "secret" => &[After(&["-b", "--body"]), Login(&["--from-literal"], '=')],
        "add-authtoken" => &[After(&["add-authtoken"])],
        "htpasswd" => &[Last(&[
            "-b", "-bc", "-cb", "-nb", "-bn", "-Bb", "-bB", "-Bbn", "-nbB", "-Bbc",
        ])],
        "rabbitmqctl" => &[Last(&["add_user", "change_password"])],
        "sqlplus" => &[Within('/')],
        _ => &[],
    }
}

/// Adds the places of the secrets in the command that this word begins.
pub fn add_passwords_after(word: &Word, secrets: &mut Vec<Span>) {
    let after = word.after();
    if !after.starts_with(' ') {
        return;
    }
    let ways = ways_of(word.spelling);
    let mut found = Vec::new();
    if !ways.is_empty() {
        let command = Command::read(word);
        found.extend(ways.iter().flat_map(|way| command.secrets(*way)));
    } else if matches!(word.spelling, "echo" | "printf") {
        found.extend(piped_secret(word));
    } else if after.starts_with(" <<<") {
        found.extend(here_string_secret(word));
    }
    secrets.extend(
        found
            .into_iter()
            .filter(|secret| !is_stand_in(&word.text[secret.clone()])),
    );
}

/// What `echo` or `printf` sends to a command that reads a secret.
fn piped_secret(echo: &Word) -> Option<Span> {
    let command = Command::read(echo);
    let reader = echo.text[command.end..].strip_prefix('|')?;
    let reader = head(reader, LONGEST_COMMAND)
        .split(['\n', '|', ';', '&'])
        .next()?;
    if !reads_secret(reader) {
        return None;
    }
    command.arguments[1..].last().cloned()
}

/// What follows `<<<` after this word, in a command that reads a secret.
fn here_string_secret(last: &Word) -> Option<Span> {
    let reader = tail(&last.text[..last.end], LONGEST_COMMAND)
        .rsplit(['\n', '|', ';', '&'])
        .next()?;
    if !reads_secret(reader) {
        return None;
    }
    let rest = last.after().strip_prefix(" <<<")?.trim_start_matches(' ');
    let start = last.text.len() - rest.len();
    Some(unquoted(
        last.text,
        start..start + argument_length(head(rest, LONGEST_COMMAND)),
    ))
}

fn reads_secret(command: &str) -> bool {
    STDIN_READERS.iter().any(|words| command.contains(words))
}

/// One command of a shell's line.
struct Command<'a> {
    text: &'a str,
    /// The program and each of its arguments, without their quotes.
    arguments: Vec<Span>,
    /// Where it ends in the text.
    end: usize,
}

impl<'a> Command<'a> {
    fn read(program: &Word<'a>) -> Self {
        let text = program.text;
        let line = head(text, program.start + LONGEST_COMMAND);
        let mut arguments = Vec::new();
        let mut position = program.start;
        loop {
            let rest = &line[position..];
            if let Some(gap) = [" ", "\t", "\\\n"]
                .iter()
                .find(|gap| rest.starts_with(*gap))
            {
                position += gap.len();
                continue;
            }
            let argument = position..position + argument_length(rest);
            // Where the program's name comes again it is read again, so each part of a long line is
            // read once.
            let is_repeat = !arguments.is_empty() && text[argument.clone()] == *program.spelling;
            if argument.is_empty() || is_repeat {
                return Self {
                    text,
                    arguments,
                    end: position,
                };
            }
            position = argument.end;
            arguments.push(unquoted(text, argument));
        }
    }

    fn secrets(&self, way: Takes) -> Vec<Span> {
        let given = &self.arguments[1..];
        match way {
            Takes::After(flags) => {
                let mut values = self.values_of(flags);
                // `sshpass -p secret ssh -p 2222` has a port after the same flag.
                values.retain(|value| {
                    given.get(1) == Some(value) || self.text[value.clone()].parse::<u16>().is_err()
                });
                values
            }
            Takes::Joined(flag) => given
                .iter()
                .filter_map(|argument| self.after_prefix(argument, flag))
                .collect(),
            Takes::Login(flags, separator) => {
                let logins = self.values_of(flags).into_iter();
                logins
                    .filter_map(|login| self.after_separator(&login, separator))
                    .collect()
            }
            Takes::Within(separator) => {
                let login = given.iter().find(|argument| !self.is_flag(argument));
                login
                    .and_then(|login| self.after_separator(login, separator))
                    .into_iter()
                    .collect()
            }
            Takes::Last(marks) => {
                let is_marked = given
                    .iter()
                    .any(|argument| marks.contains(&&self.text[argument.clone()]));
                match given.last() {
                    Some(last) if is_marked && !self.is_flag(last) => vec![last.clone()],
                    _ => Vec::new(),
                }
            }
        }
    }

    /// The values that these flags are given, as `-p value` or `--flag=value`.
    fn values_of(&self, flags: &[&str]) -> Vec<Span> {
        let mut values = Vec::new();
        for (index, argument) in self.arguments.iter().enumerate() {
            let spelling = &self.text[argument.clone()];
            if flags.contains(&spelling) {
                values.extend(
                    self.arguments
                        .get(index + 1)
                        .filter(|next| !self.is_flag(next))
                        .cloned(),
                );
            } else if spelling
                .split_once('=')
                .is_some_and(|(flag, _)| flags.contains(&flag))
            {
                values.extend(self.after_separator(argument, '='));
            }
        }
        values
    }

    fn is_flag(&self, argument: &Span) -> bool {
        self.text[argument.clone()].starts_with('-')
    }

    fn after_prefix(&self, argument: &Span, prefix: &str) -> Option<Span> {
        let rest = self.text[argument.clone()].strip_prefix(prefix)?;
        Some(unquoted(self.text, argument.end - rest.len()..argument.end))
    }

    fn after_separator(&self, argument: &Span, separator: char) -> Option<Span> {
        let (name, rest) = self.text[argument.clone()].split_once(separator)?;
        // OpenSSL's `env:NAME` and `file:PATH` say where the secret is.
        if matches!(name, "env" | "file" | "fd") {
            return None;
        }
        Some(unquoted(self.text, argument.end - rest.len()..argument.end))
    }
}

/// The length of the argument that `text` starts with. It is 0 where the command ends.
fn argument_length(text: &str) -> usize {
    let mut position = 0;
    while let Some(byte) = text.as_bytes().get(position) {
        position += match byte {
            b'"' | b'\'' => match text[position + 1..].find([char::from(*byte), '\n']) {
                Some(length) if text.as_bytes()[position + 1 + length] == *byte => length + 2,
                // This quote closes a string that holds the whole command.
                _ => break,
            },
            b' ' | b'\t' | b'\n' | b'\r' | b'|' | b';' | b'&' | b'`' | b')' | b'>' => break,
            _ => 1,
        };
    }
    position
}

/// The span without the quotes around it, if it has them.
fn unquoted(text: &str, span: Span) -> Span {
    match text[span.clone()].as_bytes() {
        [b'"', .., b'"'] | [b'\'', .., b'\''] => span.start + 1..span.end - 1,
        _ => span,
    }
}
