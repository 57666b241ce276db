//! How much a claim deserves room where not everything fits. Only the order of the figures matters.

/// A claim's weight. A heavier one gets room first.
pub type Weight = u8;

/// An item that the user has pinned.
pub const PINNED_BY_USER: Weight = Weight::MAX;
/// An item that the agent has pinned, which yields to the user's.
pub const PINNED_BY_AGENT: Weight = PINNED_BY_USER - 1;
/// A pin that is being judged, or words that a summary puts in the user's mouth.
pub const CERTAIN: Weight = 100;

/// The user's rule for good: "never push to main".
pub const LASTING_RULE: Weight = 95;
/// The opening of the session's first real prompt.
pub const OBJECTIVE: Weight = 88;
/// Any other order of the user's.
pub const RULE: Weight = 85;
/// What the agent is working on at this moment.
pub const OPEN_REQUEST: Weight = 85;
/// An answer that the user picked in a dialog.
pub const ANSWER: Weight = 80;
/// A choice among options, or a command to use.
pub const CHOICE: Weight = 78;
/// A terse reply to a question, or the reason for a refusal.
pub const REPLY: Weight = 70;
/// Any other sentence of the user's.
pub const REMARK: Weight = 50;
/// A question of an earlier turn, which has had its answer.
pub const OLD_QUESTION: Weight = 40;
/// What a sentence loses by standing in a long document.
pub const IN_A_DOCUMENT: Weight = 20;

/// The goal that the user set.
pub const GOAL: Weight = 95;
/// A background task, which the agent must not start twice.
pub const RUNNING: Weight = 92;
/// An open task.
pub const TASK: Weight = 86;
/// The approved plan.
pub const PLAN: Weight = 84;
/// Something done outside the working copy.
pub const EFFECT: Weight = 82;
/// The latest run of tests.
pub const TEST: Weight = 80;
/// A skill, a branch or a pull request.
pub const NAME: Weight = 80;
/// Another command and its outcome.
pub const COMMAND: Weight = 78;
/// A file that the agent made.
pub const WRITTEN: Weight = 76;
/// A file that the agent changed.
pub const EDITED: Weight = 70;

/// From this weight on, a summary that changes the claim raises an alarm.
pub const CHANGE_MATTERS_FROM: Weight = REPLY;
/// A lighter sentence has no more claim on room than any other line of its message.
pub const TELLING_FROM: Weight = CHOICE - IN_A_DOCUMENT;
