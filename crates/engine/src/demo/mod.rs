//! Invented sessions, written as real transcripts in a scratch folder and watched like any others.

mod actor;
mod others;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use self::actor::{Actor, Part};
use crate::context::Context;
use crate::memory::Memory;
use crate::sessions::Intent;

/// The time between scenes at which a person can follow them.
pub const PACE: Duration = Duration::from_secs(8);

const SHOP: Part = Part {
    project: "shop",
    branch: "feat/codes",
    title: "Discount codes",
    objective: "Add discount codes to the checkout, with an expiry date and a limit on uses.",
    files: [
        "src/checkout.ts",
        "src/discount.ts",
        "src/cart.ts",
        "test/discount.test.ts",
    ],
};
const BILLING: Part = Part {
    project: "billing",
    branch: "fix/retries",
    title: "Retry webhooks",
    objective: "Make failed payment webhooks retry with exponential backoff.",
    files: [
        "app/webhooks.py",
        "app/queue.py",
        "app/backoff.py",
        "tests/test_webhooks.py",
    ],
};
const DOCS: Part = Part {
    project: "docs",
    branch: "feat/search",
    title: "Search index",
    objective: "Build a search index for the documentation site that works offline.",
    files: [
        "search/index.ts",
        "search/rank.ts",
        "site/search.astro",
        "search/tokenise.ts",
    ],
};
const INFRA: Part = Part {
    project: "infra",
    branch: "chore/alarms",
    title: "Disk alarms",
    objective: "Add disk space alarms for the database hosts.",
    files: [
        "alarms/disk.tf",
        "alarms/routes.tf",
        "hosts/database.tf",
        "runbooks/disk.md",
    ],
};

const SPELLING: &str = "Always use British spelling in every heading and label.";
const RANKING: &str = "Let's go with BM25 for ranking, because the pages differ so much in length.";
const LEDGER: &str = "Never write to the invoices table from a migration.";

/// The sessions that are running.
pub struct Scenes {
    shop: Actor,
    billing: Actor,
    docs: Actor,
    infra: Actor,
}

impl Scenes {
    /// Writes the opening scene, in which all is well. `context` must be a scratch one.
    pub fn set(context: &Context, memory: &Memory) -> Result<Self> {
        let home = &context.home;
        past(home)?;
        others::write(context, &memory.states)?;
        let mut shop = Actor::new(&SHOP, home, 170)?;
        shop.work(90_000, 120).exchange(
            "Never round a price before the tax is added.",
            "Understood.",
        );
        shop.subagent("Find every use of the cart total", 61_000)?
            .work(215_000, 6)
            .stand("busy")?;
        let mut billing = Actor::new(&BILLING, home, 140)?;
        billing
            .exchange(LEDGER, "Understood.")
            .work(240_000, 9)
            .stand("busy")?;
        let mut infra = Actor::new(&INFRA, home, 95)?;
        infra.work(190_000, 5).stand("busy")?;
        Ok(Self {
            shop,
            billing,
            docs: docs(memory, home)?,
            infra,
        })
    }

    /// Amber, red, a compaction that loses a rule, amber again, and red at a good moment. `pause`
    /// comes before each.
    pub fn play(self, mut pause: impl FnMut()) -> Result<()> {
        let Self {
            mut shop,
            mut billing,
            mut docs,
            mut infra,
        } = self;
        pause();
        billing.work(302_000, 6).save()?;
        pause();
        billing.work(348_000, 3).save()?;
        pause();
        billing
            .work(368_000, 2)
            .compact("auto", "Retries go through the existing queue.")
            .work(38_000, 0)
            .save()?;
        pause();
        infra.work(298_000, 0).save()?;
        docs.work(64_000, 0)
            .exchange("Continue.", "The index builds in four seconds.")
            .stand("idle")?;
        pause();
        shop.work(345_000, 0).pass_tests().stand("idle").map(drop)
    }
}

/// Two weeks of sessions that have ended, for the history.
fn past(home: &Path) -> Result<()> {
    for number in 0..26 {
        let part = [&SHOP, &BILLING, &INFRA, &DOCS][number as usize % 4];
        let mut minutes = 700 + number * 740;
        let mut actor = Actor::new(part, home, minutes)?;
        actor.exchange(LEDGER, "Understood.");
        for round in 0..[0, 1, 0, 2, 0, 1, 1][number as usize % 7] {
            minutes -= 90;
            let (cause, tokens) = if number % 3 == 0 {
                ("manual", 250_000)
            } else {
                ("auto", 368_000)
            };
            let kept = if round == 1 && number > 5 {
                "The tests pass."
            } else {
                LEDGER
            };
            actor
                .work(tokens - number as u64 * 40, minutes)
                .compact(cause, kept);
        }
        actor
            .work(70_000 + number as u64 * 5_000, minutes - 60)
            .pass_tests()
            .save()?;
    }
    Ok(())
}

/// The second summary drops a rule that the first kept, and the brief gives it back as a hook
/// would.
fn docs(memory: &Memory, home: &Path) -> Result<Actor> {
    let mut docs = Actor::new(&DOCS, home, 320)?;
    docs.work(60_000, 298)
        .exchange(SPELLING, "I will.")
        .work(170_000, 250)
        .exchange(RANKING, "Switching to BM25.");
    docs.work(367_500, 175)
        .compact("auto", &format!("{SPELLING}\n   {RANKING}"))
        .work(190_000, 95);
    docs.builder.fail(
        "npm run build:index",
        "FATAL ERROR: JavaScript heap out of memory",
    );
    docs.builder
        .run("npm run build:index -- --stream", "Indexed 1,204 pages");
    docs.subagent("Compare tokenisers for code samples", 88_000)?
        .subagent("Review the ranking tests", 43_000)?;
    docs.work(368_200, 22).compact("auto", RANKING).save()?;
    let transcript = memory
        .sessions
        .locate(Some(&docs.builder.id), Intent::Read)?;
    docs.builder
        .injected(&memory.latest_audit(&transcript)?.restoration);
    docs.work(48_000, 4).stand("busy")?;
    Ok(docs)
}
