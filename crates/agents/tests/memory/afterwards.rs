use freeboard_core::event::{Attachment, AttachmentKind, Cause, Entry, Event};
use freeboard_core::memory::{Marks, Pointers};
use freeboard_core::snapshot::Verdict;
use serde_json::json;

use crate::session::*;

#[test]
fn a_compaction_is_reported_with_what_it_removed() {
    let mut session = begun();
    session.read("src/cart.py", "").reply("Read.", 160_000).compact("manual", THIN).reply("Carrying on.", 30_100);
    let facts = audits(&session).remove(0).facts;
    assert_eq!((facts.line, facts.cause, facts.turn, facts.messages_removed), (6, Cause::Manual, 5, 5));
    assert_eq!((facts.pre_tokens, facts.post_tokens), (Some(160_000), Some(30_000)));
}

#[test]
fn without_a_boundary_it_takes_a_summary_or_a_broken_chain_with_a_fall() {
    let mut full = begun();
    full.reply("Read.", 160_000);
    assert_eq!(audits(full.clone().summary(THIN))[0].verdict, Verdict::Passed);
    assert!(audits(full.clone().prompt("Go on.").reply("Yes.", 50_000)).is_empty());
    full.parent = None;
    assert!(audits(full.clone().prompt("Go on.").reply("Yes.", 161_000)).is_empty());
    assert_eq!(audits(full.prompt("Go on.").reply("Yes.", 50_000))[0].verdict, Verdict::Unverifiable);
}

#[test]
fn what_the_agent_did_next_is_followed() {
    let mut session = begun();
    session.say("This is ticket SHOP-41, and it follows PR #77.");
    session.fail("make migrate", "Error: no rule").run("alembic upgrade head", "ok").compact("auto", THIN);
    let brief = audits(&session).remove(0).brief;
    session.attach(json!({"type": "hook_success", "content": brief})).run("freeboard state", "");
    session.fail("cd /work/shop && make migrate 2>&1", "Error: no rule").reply("SHOP-41 is stuck.", 30_000);
    let audit = audits(&session).remove(0);
    let after = &audit.afterwards;
    assert_eq!(audit.delivered, Some(brief));
    assert_eq!((after.briefed, after.read_state, after.first_action), (Some(10), Some(11), Some(13)));
    assert_eq!(after.retried[0].command, "make migrate");
    assert_eq!(
        (&after.identifiers_used[..], &after.identifiers_unused[..]),
        (&["SHOP-41".into()][..], &["#77".into()][..])
    );
}

#[test]
fn with_an_unreadable_summary_the_brief_holds_what_the_kept_history_lacks() {
    let (carried, dropped) = ("Always round half to even.", "Never email customers from staging.");
    let mut entries = entries(&begun().prompt(carried).prompt(dropped).boundary("auto").take());
    let history = Attachment { kind: AttachmentKind::History, path: String::new(), text: carried.into() };
    entries.push(Entry { line: 5, at: None, event: Event::Attached(history) });
    let audit = fold(&entries).audits(&Marks::default(), &Pointers::default()).remove(0);
    assert_eq!(audit.verdict, Verdict::Unverifiable);
    assert!(audit.brief.contains(dropped) && !audit.brief.contains(carried));
}
