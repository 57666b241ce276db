//! Moves a rule to the project's instruction file, which the agent reads again after every compaction.

use anyhow::{Result, ensure};
use freeboard_agents::Transcript;
use freeboard_core::memory::{Kind, Speaker, states};

use crate::{Change, Engine, Flags};

const HEADING: &str = "## Standing rules";

impl Engine {
    /// What `promote` would change. It is empty where the file already has the rule.
    pub fn promotion(&self, transcript: &Transcript, id: &str) -> Result<Change> {
        let item = self.item(transcript, id)?;
        let file = transcript.agent.profile().instruction_file;
        ensure!(item.speaker == Speaker::User, "item {} is the agent's, and only your own words go in {file}", item.id);
        let top = self.session(transcript, Flags::default())?.0.repo.top;
        ensure!(top.is_absolute() && top.is_dir(), "the session's folder, {}, is not on this machine", top.display());
        let rule = if item.kind == Kind::Rule { item.text } else { item.wording() };
        Change::plan(&top.join(file), |text| Ok(with_rule(text, &rule)))
    }

    pub fn promote(&self, transcript: &Transcript, id: &str) -> Result<Change> {
        let change = self.promotion(transcript, id)?;
        change.apply()?;
        Ok(change)
    }
}

fn with_rule(text: &str, rule: &str) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    let bullet = format!("- {rule}");
    let own = lines.iter().skip_while(|line| line.trim_end() != HEADING).skip(1);
    if states(text, rule) || own.take_while(|line| !line.starts_with('#')).any(|line| line.trim_end() == bullet) {
        return text.into();
    }
    match lines.iter().position(|line| line.trim_end() == HEADING) {
        Some(heading) => {
            let section = lines[heading + 1..].iter().take_while(|line| !line.starts_with('#')).count();
            let filled = lines[heading..=heading + section].iter().rposition(|line| !line.trim().is_empty());
            lines.insert(heading + filled.unwrap_or(0) + 1, &bullet);
        }
        None => {
            lines.extend(lines.last().is_some_and(|last| !last.trim().is_empty()).then_some(""));
            lines.extend([HEADING, "", &bullet]);
        }
    }
    lines.join("\n") + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_joins_its_section_once() {
        let text = "# Shop\n\n## Standing rules\n\n- Never use tabs\n\n## Build\n";
        let added = with_rule(text, "Use tabs.");
        assert_eq!(added, "# Shop\n\n## Standing rules\n\n- Never use tabs\n- Use tabs.\n\n## Build\n");
        assert_eq!(with_rule(&added, "use tabs"), added);
    }

    #[test]
    fn only_the_same_rule_is_already_there() {
        for other in
            ["- Use tabs only in Makefiles.", "Never:\n- use tabs", "In Makefiles:\n- Use tabs.", "Don't: use tabs"]
        {
            assert!(with_rule(other, "Use tabs.").ends_with("rules\n\n- Use tabs.\n"), "{other}");
        }
        for same in ["Be brief. Use tabs. Test first.", "## Style\r\n\r\n* **Use tabs**\r\n"] {
            assert_eq!(with_rule(same, "Use tabs."), same);
        }
        assert_eq!(with_rule("Never:\n- use tabs", "Never: use tabs"), "Never:\n- use tabs");
    }
}
