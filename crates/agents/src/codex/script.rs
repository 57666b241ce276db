//! In code mode a model calls its tools from JavaScript. This finds the calls that are written out
//! with literal text.

use std::iter::Peekable;
use std::str::Chars;

#[derive(PartialEq)]
enum Token {
    Word(String),
    Text(String),
    Mark(char),
}

/// For each call of `tool`, every `key: "text"` among its arguments, in order and at any depth.
pub fn calls(script: &str, tool: &str) -> Vec<Vec<(String, String)>> {
    if !script.contains(tool) {
        return Vec::new();
    }
    let tokens = tokens(script);
    let opens = |at: &usize| match &tokens[*at..] {
        [Token::Word(name), Token::Mark('('), ..] => name == tool,
        _ => false,
    };
    (0..tokens.len())
        .filter(opens)
        .map(|at| fields(&tokens[at + 1..]))
        .collect()
}

fn fields(tokens: &[Token]) -> Vec<(String, String)> {
    let mut depth = 0;
    let mut fields = Vec::new();
    for window in tokens.windows(4) {
        match window {
            [Token::Mark('('), ..] => depth += 1,
            [Token::Mark(')'), ..] if depth == 1 => break,
            [Token::Mark(')'), ..] => depth -= 1,
            [
                Token::Word(key) | Token::Text(key),
                Token::Mark(':'),
                Token::Text(value),
                Token::Mark(',' | '}'),
            ] => {
                fields.push((key.clone(), value.clone()));
            }
            _ => {}
        }
    }
    fields
}

fn tokens(script: &str) -> Vec<Token> {
    let mut chars = script.chars().peekable();
    let mut tokens = Vec::new();
    let in_word = |c: &char| c.is_alphanumeric() || *c == '_';
    while let Some(c) = chars.next() {
        match c {
            '"' | '\'' | '`' => tokens.push(Token::Text(literal(&mut chars, c))),
            '/' if chars.peek() == Some(&'/') => drop(chars.find(|c| *c == '\n')),
            _ if in_word(&c) => {
                let rest = std::iter::from_fn(|| chars.next_if(in_word));
                tokens.push(Token::Word([c].into_iter().chain(rest).collect()));
            }
            _ if c.is_whitespace() => {}
            _ => tokens.push(Token::Mark(c)),
        }
    }
    tokens
}

fn literal(chars: &mut Peekable<Chars>, quote: char) -> String {
    let mut text = String::new();
    while let Some(c) = chars.next().filter(|c| *c != quote) {
        text.extend(match c {
            '\\' => chars.next().and_then(|escape| match escape {
                'n' => Some('\n'),
                't' => Some('\t'),
                'r' => Some('\r'),
                'u' => u32::from_str_radix(&chars.take(4).collect::<String>(), 16)
                    .ok()
                    .and_then(char::from_u32),
                _ => Some(escape),
            }),
            _ => Some(c),
        });
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_real_calls_with_literal_text_are_found() {
        let script = r#"// don't run({cmd: "a"})
            text("run({cmd: 'b'})"); await tools.run({cmd: 'echo \'caf\u00e9\' (1)', "in": `src`});
            await tools.run({cmd: "rm " + name}); other({cmd: "c"});"#;
        let field = |key: &str, value: &str| (key.to_owned(), value.to_owned());
        assert_eq!(
            calls(script, "run"),
            [
                vec![field("cmd", "echo 'café' (1)"), field("in", "src")],
                vec![]
            ]
        );
    }
}
