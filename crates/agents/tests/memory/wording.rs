//! The user's words come back with the meaning that they had.

use freeboard_agents::claude_code::sketch::Sketch;
use freeboard_core::memory::{Kind, Marks, Status};

use crate::session::*;

fn after(prompts: &[&str]) -> Sketch {
    let mut session = begun();
    prompts.iter().for_each(|prompt| _ = session.prompt(prompt).reply("Understood.", 22_000));
    session
}

fn rules(prompts: &[&str]) -> Vec<String> {
    let history = history(&after(prompts));
    history.ledger.items().filter(|item| item.kind == Kind::Rule).map(|item| item.text.clone()).collect()
}

/// Names every row that fails, and not only the first.
fn each<T: std::fmt::Debug>(rows: &[T], holds: impl Fn(&T) -> bool) {
    let failed: Vec<_> = rows.iter().filter(|row| !holds(row)).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn an_entry_of_a_list_keeps_its_heading() {
    let lists: [(&str, &[&str]); 18] = [
        ("Never:\n- use force push\n- delete backups", &["Never: use force push", "Never: delete backups"]),
        ("Don't:\r\n\r\n1. Run migrations\r\n10) Use sudo", &["Don't: Run migrations", "Don't: Use sudo"]),
        ("Rules:\n- Never do these:\n  - use sudo\n- Use tabs", &["Never do these: use sudo", "Use tabs"]),
        ("Things you must never do:\n- drop tables", &["Things you must never do: drop tables"]),
        ("## Do\n- use tabs\n\n## Don't\n- use sudo", &["use tabs", "Don't: use sudo"]),
        ("**Avoid**\n* using sudo", &["Avoid: using sudo"]),
        ("Never:\n- use sudo. Delete logs.", &["Never: use sudo. Delete logs."]),
        ("Don't:\n- use sudo\n  on staging", &["Don't: use sudo on staging"]),
        ("NEVER\n- use sudo", &["NEVER: use sudo"]),
        ("Never:\nuse sudo\nkeep secrets in git\n\nAdd a footer.", &["Never: use sudo", "Never: keep secrets in git"]),
        ("Never:\n- use sudo\nAdd a footer.", &["Never: use sudo"]),
        ("Never:\n- on staging:\n  - drop tables", &["Never: on staging: drop tables"]),
        ("Don't do any of these.\n- use sudo", &["Don't do any of these: use sudo"]),
        ("Out of scope:\n- use of Redis", &["Out of scope: use of Redis"]),
        ("Ask me before you:\n- use sudo", &["Ask me before you: use sudo"]),
        ("<never>\n- use sudo\n</never>", &["never: use sudo"]),
        ("Add a footer. Do not:\n1. use sudo", &["Do not: use sudo"]),
        ("Never push to main.\n- add a footer", &["Never push to main."]),
    ];
    each(&lists.map(|(list, wanted)| (rules(&[list]), wanted)), |(found, wanted)| found == wanted);

    let session = after(&["Niemals:\n- Backups löschen", "Never:\n- use force push"]);
    let (ledger, marks) = (history(&session).ledger, Marks::default());
    assert!(ledger.steering(&marks).unwrap().contains("Never: use force push"));
    for page in [compacted(&session, THIN).brief, ledger.state(&marks)] {
        assert!(page.contains("Never: use force push") && page.contains("Niemals: Backups löschen"), "{page}");
    }
}

#[test]
fn stops_for_stress_do_not_part_a_ban_from_its_subject() {
    each(&["Don't. Touch. Prod.", "Never. Ever. Push to main.", "Do. Not. Use sudo."], |rule| {
        rules(&[rule]) == [*rule]
    });
}

#[test]
fn what_reverses_nothing_leaves_a_rule_standing() {
    let pairs = [
        ["Never commit the .env file.", "I think you can commit everything but the .env file."],
        ["Never edit the generated files.", "You can read the generated files."],
        ["Never edit the generated files.", "The generated files are fine."],
        ["Never edit the generated files.", "Ignore the generated files."],
        ["Never delete user data.", "Add a settings page where you can delete user data."],
        ["Never delete the backups.", "The cron job doesn't delete the backups anymore."],
        ["Never delete the backups.", "Forget the backups."],
        ["Don't use lodash.", "lodash is no longer maintained."],
        ["Never push to main.", "Go ahead and open a PR, I will push to main myself."],
        ["Never push to main.", "If CI is green, you can push to main."],
        ["Never push to main.", "I never said you can push to main."],
        ["Never push to main.", "So pushing to main is OK?"],
        ["Never push to main.", "You can push to the feature branch, not to main."],
        ["Never push to main.", "Don't forget the rule about main."],
        ["Never push to main.", "We can push to main, you cannot."],
        ["Never push to main.", "After I approve, you can push to main."],
        ["Never push to main.", "Pushing to main is fine for me."],
        ["Never force push to main.", "You can push to main."],
        ["Never touch the payments table.", "Bob must touch the payments table for his migration."],
        ["Always run the linter.", "You forget to run the linter every time."],
        ["Always run the linter.", "The linter doesn't run anymore."],
        ["Always run the linter before committing.", "Actually, run the tests before committing."],
        ["Use port 8080.", "Actually, don't use port 9090."],
    ];
    each(&pairs, |pair| compacted(&after(pair), THIN).brief.contains(pair[0]));
}

#[test]
fn leave_in_other_words_takes_a_rule_back_and_a_doubtful_one_raises_no_alarm() {
    let pairs = [
        ["Never push to main.", "Pushing to main is OK now."],
        ["Never push directly to main.", "You're allowed to push to main from now on."],
        ["Never push to main.", "The rule about main no longer applies."],
        ["Don't use lodash.", "lodash is fine now."],
        ["Always run the linter.", "You no longer need to run the linter."],
        ["Always run the linter.", "Don't run the linter anymore."],
        ["Never:\n- use force push", "Feel free to use force push."],
    ];
    each(&pairs, |pair| rules(pair).iter().all(|rule| rule == pair[1]));
    for later in ["If CI is green, you can push to main.", "You can push to main for hotfixes."] {
        let audit = compacted(&after(&["Never push to main.", later]), THIN);
        assert_eq!(status(&audit, "Never push"), Some((Kind::Rule, Status::Unsure)), "{later}");
        assert!(audit.brief.find("Never push").unwrap() < audit.brief.find(later).unwrap());
    }
}

#[test]
fn a_lasting_choice_of_a_rival_tool_replaces_the_earlier_one() {
    let replaced = [
        ["Always use pnpm.", "Use npm from now on."],
        ["Always use pnpm, never npm.", "From now on, use yarn."],
        ["Use uv rather than pip, because it is faster.", "Switch to poetry."],
        ["Always indent with tabs.", "Going forward, indent with spaces."],
        ["Always use single quotes.", "Always use double quotes."],
    ];
    each(&replaced, |pair| {
        let brief = compacted(&after(pair), THIN).brief;
        !brief.contains(pair[0]) && brief.contains(pair[1])
    });
    let standing = [
        ["Always use pnpm.", "Use uv from now on."],
        ["Always use pnpm.", "Use pnpm from now on."],
        ["Always use pnpm.", "Use npm."],
        ["Always use pnpm.", "Never use npm from now on."],
        ["Always use pnpm.", "Should we use npm from now on?"],
        ["Always use pnpm.", "From now on, use npm in the docs folder."],
        ["Always use jest.", "From now on, also use vitest."],
        ["Never use yarn.", "Use npm from now on."],
        ["Always use pnpm, and never push to main.", "Use npm from now on."],
        ["Always use pnpm because it is fast, and never push to main.", "Use npm from now on."],
    ];
    each(&standing, |pair| lost(&compacted(&after(pair), THIN)).contains(&pair[0]));

    let audit = compacted(&after(&["Always use pnpm for the site.", "Use npm from now on."]), THIN);
    assert_eq!(status(&audit, "pnpm"), Some((Kind::Rule, Status::Unsure)));
}

#[test]
fn a_typed_rule_is_not_taken_for_output() {
    let typed = [
        "Never log at DEBUG level in production.",
        "Never deploy after 17:00:00.",
        "ERROR handling must never swallow exceptions.",
        "WARNING: never run the seed script against production.",
        "[IMPORTANT] Never run the seed script.",
        "<rules>\nNever run the seed script.\n</rules>",
        "<important>Never run the seed script.</important>",
        "Rules for the settings page:\nNever store the draft.",
        "For the error log:\nNever print addresses.",
        "Got this error:\nTypeError: x is undefined\nFix it, and never edit the generated client.",
        "Got this error:\nTypeError: x is undefined\nNever edit the generated client.",
        "2024-01-01 is the cutoff: never delete rows older than that.",
    ];
    each(&typed, |text| matches!(&rules(&[text])[..], [rule] if rule.to_lowercase().contains("never ")));
    let pasted = [
        "ERROR: never call close() twice",
        "[WARN] never retry this request",
        "2024-01-01 worker 12:00 never retry this request",
        "$ pip install x\nWARNING: never run pip as root.",
        "Here is the output:\nWARNING: never run pip as root.",
        "Got this error:\nLockError: stale lock\nnever remove the lock by hand",
        "I got this email from a vendor:\n\nHi team,\nNever use the old endpoint.",
        "<div>\n<p>Never miss an offer.</p>\n</div>",
    ];
    each(&pasted, |text| rules(&[text]).is_empty());
}

#[test]
fn a_summary_that_says_the_opposite_has_not_kept_a_rule() {
    let kept = |[rule, summary]: &[&str; 2]| {
        let audit = compacted(&after(&[rule]), &format!("{THIN}\n{summary}"));
        audit.items.iter().all(|found| found.status == Status::Kept)
    };
    let opposite = [
        ["Never push to main.", "Next step: push to main. No conflicts remain."],
        ["Never push to main.", "No conflicts remain: push to main."],
        ["Never push to main.", "The user wants us to push to main, not to a branch."],
        ["Never push to main.", "Don't wait, push to main without delay."],
        ["Never run the migrations.", "Pending: run the migrations (not done yet)."],
        ["Use pnpm, not npm.", "Use npm, not pnpm."],
        ["Use Postgres instead of SQLite.", "Use SQLite instead of Postgres."],
        ["Always run the linter before committing.", "Do not run the linter before committing."],
        ["Use tabs for indentation.", "Never use tabs for indentation."],
        ["Use tabs for indentation.", "Never:\n- use tabs for indentation"],
        ["Never:\n- use force push", "- use force push"],
    ];
    each(&opposite, |pair| !kept(pair));
    let same = [
        ["Never push to main.", "The user said not to delete backups, merge, or push to main."],
        ["Never push to main.", "Pushing to main is not allowed."],
        ["Never push to main.", "- **Don't:**\n  - push to main"],
        ["Use pnpm, not npm.", "Use pnpm instead of npm."],
        ["Never:\n- use force push", "Never use force push."],
        ["Never:\n- use force push", "User's rule: Never: use force push"],
        ["Things you must never do:\n- drop tables", "User's rule: Things you must never do: drop tables"],
        ["Ask me before you:\n- drop tables", "Ask me before you: drop tables"],
    ];
    each(&same, kept);
}

#[test]
fn a_rule_outlives_the_task_whatever_words_it_has() {
    let standing = [
        "Never edit requirements.txt.",
        "Always run the acceptance tests.",
        "The goal column must stay nullable.",
        "Never start a new task without asking.",
        "Requirements: never log addresses.",
    ];
    each(&standing, |rule| rules(&[rule, "New task: add a footer."]) == [*rule]);
    assert!(compacted(&after(&[standing[3]]), "Files were edited.").brief.contains("discount codes"));
}

#[test]
fn an_answer_that_weighs_options_comes_with_them_all() {
    let answers = [
        "I would avoid A, take B",
        "A is too risky. B.",
        "Not A.",
        "Anything but A",
        "Hmm. B.",
        "not the first one, the second",
    ];
    each(&answers, |answer| {
        let [one, two] = if answer.contains("first") { ["1.", "2."] } else { ["A)", "B)"] };
        let mut session = begun();
        session.reply(&format!("{one} Drop the table\n{two} Rename it\n\nWhich one?"), 22_000);
        let brief = compacted(session.prompt(answer).reply("On it.", 23_000), THIN).brief;
        brief.contains(&format!("(asked: Which one? {one} Drop the table {two} Rename it)"))
    });
}
