//! Moves a rule to the project's instruction file, which the agent reads again after every
//! compaction.

use anyhow::{Context as _, Result, bail, ensure};
use freeboard_agents::{InstructionFile, Transcript};
use freeboard_core::text::words;
use freeboard_memory::{Finding, Kind, Speaker};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::Items;
use crate::files::{Change, read_text};
use crate::instructions;
use crate::sessions::Flags;

const HEADING: &str = "## Standing rules";
/// A lead-in of this many words or fewer, such as "Never:", is part of each entry under it.
const SHORT_LEAD: usize = 4;

impl Items {
    /// What `promote` would change. It is empty where the file already has the rule.
    pub fn promotion(&self, transcript: &Transcript, id: &str, caller: Speaker) -> Result<Change> {
        let Finding {
            item,
            superseded_by,
            ..
        } = self.to_reinstate(transcript, id, caller)?;
        let (session, _) = self.sessions.current(transcript, Flags::default())?;
        let file = session.instructions.name();
        ensure!(
            item.speaker == Speaker::User,
            "that item is the agent's, and only your own words go in {file}"
        );
        if let Some(line) = superseded_by {
            bail!(
                "your message on line {line} seems to change that rule; pin it as it stands now, \
                 and promote that"
            );
        }
        let top = &session.repo.top;
        ensure!(
            top.is_absolute() && top.is_dir(),
            "the session's folder, {}, is not on this machine",
            top.display()
        );
        let rule = if item.kind == Kind::Rule {
            item.text
        } else {
            item.wording()
        };
        plan_rule(&session.instructions, &rule)
    }

    /// Those of `rules` that the session's instruction file already has.
    pub(crate) fn promoted(
        &self,
        transcript: &Transcript,
        mut rules: Vec<String>,
    ) -> Result<Vec<String>> {
        if rules.is_empty() {
            return Ok(rules);
        }
        let (session, _) = self.sessions.current(transcript, Flags::default())?;
        let text = read_text(&session.instructions.path).unwrap_or_default();
        rules.retain(|rule| states(&text, rule));
        Ok(rules)
    }

    /// Adds the rule to the file, and gives the change that it made.
    pub fn promote(&self, transcript: &Transcript, id: &str, caller: Speaker) -> Result<Change> {
        let change = self.promotion(transcript, id, caller)?;
        change.apply()?;
        Ok(change)
    }
}

/// The change that adds a rule to an instruction file. It is empty where the file has the rule.
pub(crate) fn plan_rule(file: &InstructionFile, rule: &str) -> Result<Change> {
    instructions::plan(file, |text| {
        with_rule(text, rule).with_context(|| {
            format!(
                "{} ends inside a code fence or a comment; close that first",
                file.name()
            )
        })
    })
}

/// `None` where the rule would not stand as prose of its own.
fn with_rule(text: &str, rule: &str) -> Option<String> {
    // Words with no Markdown in them, which `states` is sure to find where they stand.
    const PROBE: &str = "a probe for the place of a rule";
    if states(text, rule) {
        return Some(text.into());
    }
    let first = [false, true]
        .into_iter()
        .find(|first| states(&placed(text, PROBE, *first), PROBE))?;
    Some(placed(text, rule, first))
}

/// At the end of its section, or `first` in it. The end will not do after a lead-in such as "Never
/// do these:".
fn placed(text: &str, rule: &str, first: bool) -> String {
    let headings = Parser::new(text)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })));
    let mut from_ours = headings
        .map(|(_, span)| span)
        .skip_while(|span| text[span.clone()].trim_end() != HEADING);
    let Some(ours) = from_ours.next() else {
        let before = text.trim_end_matches('\n');
        return format!(
            "{before}{}{HEADING}\n\n- {rule}\n",
            if before.is_empty() { "" } else { "\n\n" }
        );
    };
    let (before, after) = text.split_at(from_ours.next().map_or(text.len(), |next| next.start));
    if first
        || before[ours.end..]
            .lines()
            .any(|line| line.trim_end_matches(['*', ' ']).ends_with(':'))
    {
        let rest = text[ours.end..].trim_start_matches('\n');
        return format!(
            "{}\n- {rule}\n{}{rest}",
            &text[..ours.end],
            if rest.starts_with("- ") { "" } else { "\n" }
        );
    }
    let filled = before.trim_end();
    let continues_list = filled
        .lines()
        .next_back()
        .is_some_and(|line| line.starts_with("- "));
    let gap = if after.is_empty() {
        "\n"
    } else {
        &before[filled.len()..]
    };
    format!(
        "{filled}{}- {rule}{gap}{after}",
        if continues_list { "\n" } else { "\n\n" }
    )
}

/// Whether the file has the rule as whole sentences of its prose, outside code and comments, and
/// not in a list whose lead-in may turn it round.
pub(crate) fn states(text: &str, rule: &str) -> bool {
    let plain = |text: &str| words(text).map(str::to_lowercase).collect::<Vec<_>>();
    let rule = plain(rule);
    let mut block = String::new();
    let mut lead = String::new();
    let mut in_code = false;
    for event in Parser::new(text) {
        match event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => in_code = !in_code,
            Event::Text(words) | Event::Code(words) if !in_code => block += &words,
            Event::SoftBreak | Event::HardBreak => block.push(' '),
            Event::End(TagEnd::List(_)) => lead.clear(),
            Event::Start(Tag::List(_))
            | Event::End(TagEnd::Paragraph | TagEnd::Item | TagEnd::Heading(_)) => {
                let whole = format!("{lead} {block}");
                if plain(&whole) == rule
                    || whole.split(". ").any(|sentence| plain(sentence) == rule)
                {
                    return true;
                }
                let ended = std::mem::take(&mut block);
                if ended.trim_end().ends_with(':') && plain(&ended).len() <= SHORT_LEAD {
                    lead = ended;
                }
            }
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    fn with_rule(text: &str, rule: &str) -> String {
        super::with_rule(text, rule).unwrap()
    }

    #[test]
    fn a_rule_goes_under_no_lead_in_and_into_no_open_fence() {
        for rest in [
            "Never:\n- force-push\n",
            "These are things that we never do:\n- force-push\n",
            "```sh\nmake\n",
        ] {
            let added = with_rule(&format!("## Standing rules\n\n{rest}"), "Run the tests.");
            assert_eq!(
                added,
                format!("## Standing rules\n\n- Run the tests.\n\n{rest}")
            );
            assert_eq!(with_rule(&added, "Run the tests."), added);
        }
        assert_eq!(
            super::with_rule("# Shop\n\n```sh\nmake\n", "Run the tests."),
            None
        );
    }

    #[test]
    fn a_rule_joins_its_section_once() {
        let text = "# Shop\n\n## Standing rules\n\n- Never use tabs\n\n## Build\n";
        let added = with_rule(text, "Use tabs.");
        assert_eq!(
            added,
            "# Shop\n\n## Standing rules\n\n- Never use tabs\n- Use tabs.\n\n## Build\n"
        );
        assert_eq!(with_rule(&added, "use tabs"), added);
    }

    #[test]
    fn code_and_comments_are_neither_written_into_nor_taken_for_rules() {
        let fenced = "## Standing rules\n\n```sh\n# build\nmake\n```\n\n## Build\n";
        assert_eq!(
            with_rule(fenced, "Use tabs."),
            fenced.replace("## Build", "- Use tabs.\n\n## Build")
        );
        for hidden in ["<!-- Use tabs. -->\n", "```\nUse tabs.\n```\n"] {
            assert!(
                with_rule(hidden, "Use tabs.").ends_with("rules\n\n- Use tabs.\n"),
                "{hidden}"
            );
        }
    }

    #[test]
    fn only_the_same_rule_is_already_there() {
        for other in [
            "- Use tabs only in Makefiles.",
            "Never:\n- use tabs",
            "In Makefiles:\n- Use tabs.",
            "Don't: use tabs",
        ] {
            assert!(
                with_rule(other, "Use tabs.").ends_with("rules\n\n- Use tabs.\n"),
                "{other}"
            );
        }
        for same in [
            "Be brief. Use tabs. Test first.",
            "## Style\r\n\r\n* **Use tabs**\r\n",
        ] {
            assert_eq!(with_rule(same, "Use tabs."), same);
        }
        assert_eq!(
            with_rule("Never:\n- use tabs", "Never: use tabs"),
            "Never:\n- use tabs"
        );
    }
}
