// Generated from crates/engine/src/api and src-tauri/src/ipc.rs by `UPDATE_IPC=1 cargo test -p freeboard-tray`.

/**
 * Why now is a good moment to compact.
 */
export type Advice = {
/**
 * The same for as long as the moment lasts, so that it is told once.
 */
moment: number,
/**
 * `Tests just passed: a good moment.`
 */
text: string,
/**
 * What each prompt would stop resending.
 */
saving: number, };

/**
 * The settings under `[advice]`.
 */
export type AdviceRules = {
/**
 * Whether good moments to compact are pointed out.
 */
enabled: boolean,
/**
 * Whether to warn at a pause when the next turn is likely to reach the trigger.
 */
early_warning: boolean,
/**
 * Which signs of a good moment count.
 */
signals: Signals,
/**
 * The reminder after so many tool calls.
 */
reminder: ReminderRules, };

/**
 * What the agent did between this compaction and the next.
 */
export type Afterwards = {
/**
 * The line of its first edit or command.
 */
first_action: number | null,
/**
 * Where the record first reached it.
 */
briefed: number | null,
/**
 * Where it first ran `freeboard state`.
 */
read_state: number | null,
/**
 * Commands that had failed, and that it ran again.
 */
retried: Array<Retry>,
/**
 * The names from before the compaction, such as the branch, that it used again.
 */
identifiers_used: Array<string>,
/**
 * Those that it did not.
 */
identifiers_unused: Array<string>, };

/**
 * Which rows a page holds.
 */
export type Anchor = "end" | { "around": number } | { "from": number } | { "before": number };

/**
 * The settings under `[archive]`.
 */
export type ArchiveRules = {
/**
 * Whether sessions are taken in. Those that are there stay until history is deleted.
 */
enabled: boolean, };

/**
 * What happens when a session reaches its trigger.
 */
export type AtTrigger = "compacts" | "compacts_when_refused" | "stops";

/**
 * All that is known of one compaction, with a finding for each item.
 */
export type Audit = {
/**
 * How the summary came out. Giving an item back does not change that, and dismissing one does.
 */
verdict: Verdict,
/**
 * A finding for each item that stood before it.
 */
items: Array<Finding>,
/**
 * What the summary ascribes to the user, and the record does not have.
 */
invented: Array<Finding>,
/**
 * The user's side of the record up to this compaction.
 */
verbatim: string,
/**
 * What the summary lacks, to be read alone.
 */
brief: string,
/**
 * The ids of the items in `brief`.
 */
brief_items: Array<string>,
/**
 * The record, as the hooks send it.
 */
restoration: string,
/**
 * All that reached the agent from Freeboard before the next compaction.
 */
delivered: string | null,
/**
 * The summary, where it can be read.
 */
summary: string | null,
/**
 * The user's messages up to it.
 */
conversation: Array<Turn>,
/**
 * What the agent did next.
 */
afterwards: Afterwards,
/**
 * What the user can do about it.
 */
recovery: Array<RecoveryStep>,
/**
 * The same in every copy of the boundary record.
 */
id: string,
/**
 * 1 for the session's first.
 */
number: number,
/**
 * Its line in the transcript.
 */
line: number,
/**
 * When it happened, where that is known.
 */
at: string | null,
/**
 * Who started it.
 */
trigger: Cause,
/**
 * The record stood in place of a summary.
 */
instant: boolean,
/**
 * How many turns the session had had.
 */
turn: number,
/**
 * The turns since the compaction before.
 */
turns_removed: number,
/**
 * The messages that were in the context, less those kept word for word.
 */
messages_removed: number,
/**
 * The user's prompts since the compaction before.
 */
prompts_removed: number,
/**
 * The context's size just before it.
 */
pre_tokens: number | null,
/**
 * The first reply's request, where there has been one; else the agent's own figure for what it
 * kept.
 */
post_tokens: number | null, };

/**
 * The latest compaction's audit, in brief.
 */
export type AuditNote = {
/**
 * The compaction's line in the transcript.
 */
line: number,
/**
 * How its summary came out.
 */
verdict: Verdict,
/**
 * Sure losses that nothing has restored and the user has not dismissed.
 */
unrestored: number,
/**
 * Items that reached the agent again.
 */
restored: number,
/**
 * A brief arrived, so the hooks are at work and will send whatever it lacked.
 */
briefed: boolean, };

/**
 * The settings under `[autopilot]`.
 */
export type Autopilot = {
/**
 * Whether it is on for sessions that have no choice of their own.
 */
enabled: boolean,
/**
 * Whether it compacts with no summary, where the client allows that.
 */
instant: boolean, };

/**
 * The values above the bucket before, up to and including `up_to`. The last bucket has no bound.
 */
export type Bucket = {
/**
 * The highest value that belongs here.
 */
up_to: number | null,
/**
 * How many values do.
 */
count: number, };

/**
 * Who started a compaction.
 */
export type Cause = "auto" | "manual" | "unknown";

/**
 * An edit to a file of the user's, which can be shown before it is made.
 */
export type Change = {
/**
 * The file.
 */
path: string,
/**
 * A unified diff; empty if nothing would change.
 */
diff: string, };

/**
 * A compaction on the chart.
 */
export type ChartDrop = { line: number, cause: Cause, before: Point, after: number, };

/**
 * A page on where things stood just before a compaction.
 */
export type Checkpoint = {
/**
 * Where it was saved.
 */
path: string,
/**
 * How the worktree stood, where git could say.
 */
git: GitStatus | null, };

/**
 * The result of one check.
 */
export type Checkup = {
/**
 * What was checked.
 */
subject: string,
/**
 * How it stands.
 */
health: Health,
/**
 * What was found, and for a fault, how to mend it.
 */
detail: string, };

/**
 * Things of one kind that are worth seeing to before a compaction, such as open tasks.
 */
export type Chore = {
/**
 * How many there are, and of what: `3 open tasks`.
 */
title: string,
/**
 * The first few of them.
 */
examples: Array<string>,
/**
 * How many there are.
 */
count: number, };

/**
 * What came of asking for a compaction.
 */
export type CompactOutcome = { "accepted": RequestStage } | { "stopped": RequestStop } | { "refused": string };

/**
 * How one compaction came out.
 */
export type CompactionReport = {
/**
 * Its number in the session, from 1.
 */
number: number,
/**
 * Its line in the transcript.
 */
line: number,
/**
 * When it happened, where that is known.
 */
at: string | null,
/**
 * Who started it.
 */
trigger: Cause,
/**
 * The record stood in place of a summary.
 */
instant: boolean,
/**
 * How its summary came out in the audit.
 */
verdict: Verdict,
/**
 * The record reached the agent afterwards.
 */
record_given: boolean,
/**
 * It has not yet, and the hooks will give it with the agent's next request.
 */
record_due: boolean,
/**
 * What the summary may lack.
 */
lost: Array<Loss>, };

/**
 * All of `config.toml`.
 */
export type Config = {
/**
 * More agents' folders to search, as the user typed them.
 */
roots: Array<string>,
/**
 * The other machines whose sessions are listed.
 */
remotes: Array<Remote>,
/**
 * Whether running WSL distributions are searched too, on Windows.
 */
wsl: boolean,
/**
 * The time between full checks.
 */
check_minutes: number,
/**
 * A session that has not changed for this long is not listed.
 */
max_age_hours: number,
/**
 * A session that has not grown for this long no longer colours the icon.
 */
parked_minutes: number,
/**
 * When a session counts as close to its trigger.
 */
thresholds: Thresholds,
/**
 * Overrides of the window and the trigger.
 */
limits: Limits,
/**
 * The desktop's notifications.
 */
notifications: Notifications,
/**
 * Advice on when to compact.
 */
advice: AdviceRules,
/**
 * The size of the record.
 */
record: RecordRules,
/**
 * The audit after a compaction.
 */
validation: Validation,
/**
 * What the hooks say.
 */
hooks: HookRules,
/**
 * Compacting without being asked.
 */
autopilot: Autopilot,
/**
 * How long history is kept.
 */
history: Retention,
/**
 * The copy of each conversation that outlasts its transcript.
 */
archive: ArchiveRules,
/**
 * Where the history raises an alert.
 */
health: HealthLimits, };

/**
 * A part of a conversation, for the window.
 */
export type ConversationPage = {
/**
 * The number of the first of `rows`, counted from 0.
 */
first: number,
/**
 * How many rows the whole conversation has.
 */
total: number,
/**
 * The rows, oldest first.
 */
rows: Array<ConversationRow>,
/**
 * The lines of all its compactions.
 */
compactions: Array<number>,
/**
 * A message of this many characters was cut.
 */
cut_at: number,
/**
 * The line that was asked for is in a turn that the user rewound, so no row has it.
 */
rewound: boolean,
/**
 * The transcript has gone, and this is read from the archive.
 */
from_archive: boolean, };

export type ConversationRow = { "kind": "speech" } & Passage | { "kind": "calls", line: number, calls: Array<ToolCall>, } | { "kind": "compaction", line: number, at: string | null, cause: Cause, pre_tokens: number | null, };

/**
 * The line to paste is on the clipboard, because Freeboard could not compact the session itself.
 */
export type Copied = {
/**
 * Why Freeboard could not.
 */
why: string,
/**
 * The line, and what is worth doing before it is pasted.
 */
ready: Preparation, };

/**
 * What the popout shows.
 */
export type Dial = {
/**
 * The colour of the ring, where there is one.
 */
risk: Risk | null,
/**
 * How much of the ring is filled.
 */
percent: number,
/**
 * What stands in the middle.
 */
text: string,
/**
 * The tooltip.
 */
description: string, };

/**
 * Why the user dismissed an item.
 */
export type Dismissal = "done" | "changed" | "not_needed" | "unstated";

/**
 * What a shorter `keep_days` would delete now.
 */
export type Expiring = {
/**
 * The compactions that would leave the history.
 */
compactions: number,
/**
 * All the compactions that it has.
 */
of_compactions: number,
/**
 * The sessions whose folder of saved files would go.
 */
sessions: number,
/**
 * The handoffs in those folders.
 */
handoffs: number,
/**
 * The conversations that would leave the archive.
 */
archived: number, };

/**
 * Where a session's trigger comes from.
 */
export type Explanation = {
/**
 * The session as it is now.
 */
session: SessionView,
/**
 * How the trigger was derived, a sentence a step.
 */
steps: Array<string>,
/**
 * The trigger that the user set for this one session.
 */
own_trigger: number | null, };

export type Filler = { tool: string,
/**
 * The file, command or query.
 */
subject: string, calls: number, tokens: number, };

/**
 * An item, with what the audit and the user have made of it.
 */
export type Finding = {
/**
 * Whether the compaction kept it.
 */
status: Status,
/**
 * How the summary differs, where it has the item but not as it was said.
 */
change: SummaryChange | null,
/**
 * How much its loss matters.
 */
priority: Priority,
/**
 * Its words were in what reached the agent.
 */
restored: boolean,
/**
 * Since the compaction it was done or taken back.
 */
retired: boolean,
/**
 * The line of a later message that seems to take it back, change it or spend it.
 */
superseded_by: number | null,
/**
 * It is worded as a rule for good, and no later message returns to its subject.
 */
lasting: boolean,
/**
 * It is given back after every compaction.
 */
pinned: boolean,
/**
 * Why the user dismissed it, if they did.
 */
dismissed: Dismissal | null,
/**
 * The number of the latest earlier compaction that kept it.
 */
kept_by: number | null,
/**
 * Made from the speaker and the words, so it is the same in every audit and every copy of the
 * session.
 */
id: string,
/**
 * What sort of thing it is.
 */
kind: Kind,
/**
 * Whose words it is.
 */
speaker: Speaker,
/**
 * Its words, masked.
 */
text: string,
/**
 * The agent's words that this answers.
 */
question: string | null,
/**
 * Where it was first said; 0 for a pin, which is in no transcript.
 */
line: number,
/**
 * When it was said, where that is known.
 */
at: string | null,
/**
 * Where it stands, if its kind has stages.
 */
stage: Stage | null, };

/**
 * Why a folder that the user wants to add will show no more sessions.
 */
export type FolderDoubt = {
/**
 * The reason, in a sentence.
 */
why: string,
/**
 * An agent's folder just above or inside it.
 */
nearby: string | null,
/**
 * Freeboard looks there already, so there is nothing to add.
 */
watched: boolean, };

/**
 * What is left before the trigger.
 */
export type Forecast = {
/**
 * How many more prompts fit.
 */
prompts: Range,
/**
 * Working minutes; pauses do not count.
 */
minutes: Range,
/**
 * The range that suits the session's state: `1–3 prompts left`, `about 10–25 min left`.
 */
text: string, };

/**
 * What is left after a session is forgotten.
 */
export type Forgot = {
/**
 * The session's id.
 */
session: string,
/**
 * The agent's own transcript, where that still exists. Freeboard never changes one.
 */
transcript: string | null,
/**
 * The words of the project's pins that quoted the session, and have gone with it.
 */
unpinned: Array<string>,
/**
 * Damaged stores that were set aside. They cannot be edited, and may hold some of its text.
 */
damaged_stores: Array<string>, };

/**
 * How a worktree stands.
 */
export type GitStatus = {
/**
 * Its branch. `None` on a detached head.
 */
branch: string | null,
/**
 * The id of its latest commit. `None` before the first commit.
 */
head: string | null,
/**
 * The first of the changed and untracked paths, from the top of the worktree.
 */
changed: Array<string>,
/**
 * How many such paths there are in all.
 */
changed_count: number, };

/**
 * How a handoff stands.
 */
export type HandoffState = "waiting" | "delivered" | "cancelled" | "replaced" | "expired";

/**
 * How a part of the set-up stands.
 */
export type Health = "ok" | "note" | "fault";

/**
 * A figure that is past its limit.
 */
export type HealthAlert = {
/**
 * How serious it is.
 */
level: Risk,
/**
 * The key under `[health]` that sets it.
 */
setting: string,
/**
 * The figure, in a sentence.
 */
message: string,
/**
 * What to do about it at a terminal.
 */
advice: string,
/**
 * The same for the window, which has buttons in place of commands.
 */
advice_in_app: string,
/**
 * Whether it is the hooks that need seeing to.
 */
about_hooks: boolean,
/**
 * It rests on the audit's guesses alone, and the hooks give the record back anyway. The window
 * shows it quietly.
 */
is_guess: boolean, };

/**
 * Where each alert begins.
 */
export type HealthLimits = {
/**
 * The share of automatic compactions that may fail their audit before a warning.
 */
failed_warning_percent: number,
/**
 * The same before a critical alert.
 */
failed_critical_percent: number,
/**
 * The earliest turn at which sessions should compact on average, scaled to a 1M window.
 */
mean_turn: number,
/**
 * The most messages that nineteen compactions in twenty should remove, scaled likewise.
 */
messages_removed: number,
/**
 * The share of sessions that may be compacted automatically.
 */
compacted_percent: number,
/**
 * The time within which nineteen audits in twenty should end.
 */
validation_ms: number,
/**
 * How many audits may crash.
 */
crashes: number,
/**
 * A share or an average over fewer cases than this raises no alert.
 */
least_cases: number, };

/**
 * How a figure is distributed.
 */
export type Histogram = {
/**
 * How many values there are.
 */
count: number,
/**
 * Their sum.
 */
sum: number,
/**
 * Their mean, if there are any.
 */
mean: number | null,
/**
 * Their median.
 */
p50: number | null,
/**
 * The value that nineteen in twenty do not exceed.
 */
p95: number | null,
/**
 * How many fall in each range, the lowest first.
 */
buckets: Array<Bucket>, };

/**
 * One result of a search.
 */
export type Hit = {
/**
 * How its turn ended, where that was with other words of the agent's.
 */
answer?: HitAnswer,
/**
 * The session's id.
 */
session: string,
/**
 * The name of the session's agent.
 */
agent_name: string,
/**
 * The name of its repository.
 */
project: string,
/**
 * The session's title.
 */
title: string | null,
/**
 * The user went back to before it, so it is no longer part of the conversation.
 */
rewound: boolean,
/**
 * The transcript has gone, and this is from the archive.
 */
from_archive: boolean,
/**
 * The command that resumes the session, while it has a transcript.
 */
resume: string | null,
/**
 * The transcript's line that holds it.
 */
line: number,
/**
 * When it was written.
 */
at: string | null,
/**
 * The kind of text.
 */
origin: RecallOrigin,
/**
 * Who wrote it, where that is not the user, the agent or a tool: a teammate, say.
 */
speaker: string | null,
/**
 * The passage, masked and on one line.
 */
text: string,
/**
 * How well it answers. Scores compare only within one search.
 */
score: number,
/**
 * The whole message, where there are few matches.
 */
whole: string | null, };

/**
 * The agent's last words in a turn.
 */
export type HitAnswer = {
/**
 * The line that holds them.
 */
line: number,
/**
 * Their start, masked and on one line.
 */
text: string, };

/**
 * The settings under `[hooks]`.
 */
export type HookRules = {
/**
 * Whether the summariser is told what must survive.
 */
steer: boolean,
/**
 * Whether warnings appear in the agent's own window.
 */
warnings: boolean,
/**
 * Whether the agent is told at each threshold too.
 */
tell_agent: boolean,
/**
 * Whether the agent is told how an earlier session mended the error that a command has failed
 * with.
 */
lessons: boolean, };

/**
 * How the hooks in one file stand.
 */
export type HookState = "absent" | "installed" | "limited" | "awaiting" | "outdated" | "broken" | "elsewhere";

/**
 * How Freeboard's hooks stand in one file of an agent's.
 */
export type HookStatus = {
/**
 * The agent's name as people write it.
 */
agent_name: string,
/**
 * The file.
 */
path: string,
/**
 * How they stand.
 */
state: HookState,
/**
 * The state in words, and for a fault that installing does not mend, how to mend it.
 */
cause: string,
/**
 * The same for a terminal, with the command that helps.
 */
detail: string,
/**
 * Whether installing would add, update or mend them.
 */
install_helps: boolean,
/**
 * The folder of the sessions that the hooks are for.
 */
root: string, };

/**
 * One piece of a session's working state: a sentence of the user's, a fact or a pin.
 */
export type Item = {
/**
 * Made from the speaker and the words, so it is the same in every audit and every copy of the
 * session.
 */
id: string,
/**
 * What sort of thing it is.
 */
kind: Kind,
/**
 * Whose words it is.
 */
speaker: Speaker,
/**
 * Its words, masked.
 */
text: string,
/**
 * The agent's words that this answers.
 */
question: string | null,
/**
 * Where it was first said; 0 for a pin, which is in no transcript.
 */
line: number,
/**
 * When it was said, where that is known.
 */
at: string | null,
/**
 * Where it stands, if its kind has stages.
 */
stage: Stage | null, };

/**
 * What sort of thing an item is.
 */
export type Kind = "objective" | "request" | "rule" | "decision" | "todo" | "dead_end" | "blocker" | "identifier" | "note" | "file" | "test_result";

/**
 * One large result of a tool.
 */
export type LargeResult = {
/**
 * The id of its session.
 */
session: string,
/**
 * The line of the transcript that holds it.
 */
line: number,
/**
 * What it added to the context.
 */
tokens: number,
/**
 * The tool with its file, command or query.
 */
what: string, };

/**
 * How the latest turn stands, as far as the transcript shows.
 */
export type LastTurn = "unfinished" | "finished" | "asked" | "interrupted";

/**
 * Something that keeps happening in a repository.
 */
export type Lesson = {
/**
 * What `pin --project`, `promote` and `dismiss` know it by.
 */
id: string,
/**
 * An error or an instruction.
 */
kind: LessonKind,
/**
 * The error's line, or the instruction as it was last typed.
 */
text: string,
/**
 * For an error, the command that failed with it.
 */
failed: string | null,
/**
 * For an error, the command that last worked after it.
 */
worked: string | null,
/**
 * How many sessions have met it.
 */
sessions: number,
/**
 * When the last of them did.
 */
at: string | null,
/**
 * The words that a pin or the instruction file would get.
 */
wording: string, };

/**
 * What kind of thing keeps happening.
 */
export type LessonKind = "error" | "rule";

/**
 * The user's own figures, in place of those that Freeboard works out.
 */
export type Limits = {
/**
 * The compaction window of every session.
 */
window: number | null,
/**
 * The trigger of every session.
 */
trigger: number | null,
/**
 * Figures for one model, by its id. They come before the two above.
 */
models: { [key in string]: ModelLimits }, };

/**
 * A compaction in the list.
 */
export type ListedCompaction = {
/**
 * Autopilot started it.
 */
by_autopilot: boolean,
/**
 * The session's id.
 */
session: string,
/**
 * The id of its agent.
 */
agent: string,
/**
 * The name of its repository.
 */
project: string,
/**
 * The compaction's line in the transcript.
 */
line: number,
/**
 * When it happened.
 */
at: string,
/**
 * Who started it.
 */
cause: Cause,
/**
 * How many messages the session had had by then.
 */
turn: number,
/**
 * How many messages it took out of the context.
 */
messages_removed: number,
/**
 * The session's trigger.
 */
trigger: number,
/**
 * How its summary came out in the audit.
 */
verdict: Verdict,
/**
 * The audit itself crashed.
 */
crashed: boolean,
/**
 * How long the audit took.
 */
validation_ms: number,
/**
 * How many lost or pinned items reached the agent again.
 */
restored: number,
/**
 * What autopilot did about it, and why.
 */
autopilot: string | null,
/**
 * Whether the record reached the agent afterwards. An earlier release did not note it.
 */
given_back: boolean | null,
/**
 * The record stood in place of a summary.
 */
instant: boolean, };

/**
 * Something that a summary may lack.
 */
export type Loss = {
/**
 * Its words.
 */
text: string,
/**
 * Whether they have reached the agent again.
 */
given_back: boolean, };

/**
 * Figures over a set of compactions.
 */
export type Metrics = {
/**
 * How many there were.
 */
"compaction.detected": number,
/**
 * Those that the client started by itself.
 */
"compaction.automatic": number,
/**
 * Those that the user asked for.
 */
"compaction.manual": number,
/**
 * Those that autopilot started, which are neither of the two above.
 */
"compaction.autopilot": number,
/**
 * Those that made no summary, whoever started them.
 */
"compaction.instant": number,
/**
 * Those after which the record reached the agent.
 */
"compaction.given_back": number,
/**
 * Those after which it is known not to have.
 */
"compaction.not_given_back": number,
/**
 * Those whose summary passed its audit.
 */
"compaction.validation.passed": number,
/**
 * Those whose summary failed it.
 */
"compaction.validation.failed": number,
/**
 * Those whose summary could not be read.
 */
"compaction.validation.unverifiable": number,
/**
 * Those whose audit crashed.
 */
"compaction.validation.crashed": number,
/**
 * How long the audits took.
 */
"compaction.validation.duration_ms": Histogram,
/**
 * How many messages the sessions had had by each.
 */
"compaction.turn_at_compaction": Histogram,
/**
 * How many messages each took out of the context.
 */
"compaction.messages_removed": Histogram,
/**
 * How many lost or pinned items reached the agents again.
 */
"compaction.items_restored": number,
/**
 * How many sessions there were, compacted or not.
 */
"sessions.total": number,
/**
 * How many of them were compacted.
 */
"sessions.compacted": number,
/**
 * The share of sessions that were compacted, from 0 to 1.
 */
"sessions.compacted_share": number, };

/**
 * The user's own figures for one model.
 */
export type ModelLimits = {
/**
 * Its compaction window.
 */
window: number | null,
/**
 * Its trigger.
 */
trigger: number | null, };

/**
 * Why a session needs its user.
 */
export type Need = {
/**
 * Which of the reasons it is.
 */
kind: NeedKind,
/**
 * The reason in words, with the call, question or error that it concerns.
 */
text: string, };

/**
 * The reasons. A session that has several is known by the first.
 */
export type NeedKind = "approval" | "compaction_failed" | "error" | "question" | "cut_short" | "not_given_back" | "filling" | "failing_test";

/**
 * The settings under `[notifications]`.
 */
export type Notifications = {
/**
 * Whether any are sent.
 */
enabled: boolean,
/**
 * Whether they are also sent for runs with nobody at the keyboard.
 */
headless: boolean,
/**
 * How long one stays; the desktop decides where this is not set.
 */
seconds: number | null, };

/**
 * One speaker's text on a line, uncut.
 */
export type Passage = {
/**
 * The transcript's line that holds it.
 */
line: number,
/**
 * When it was written.
 */
at: string | null,
/**
 * The kind of text.
 */
origin: RecallOrigin,
/**
 * Who wrote it, where that is not the user, the agent or a tool.
 */
speaker: string | null,
/**
 * The tool that was called, or what the user's words answer.
 */
about: string | null,
/**
 * The text, without colour codes.
 */
text: string, };

/**
 * How a pin's way to the agent stands.
 */
export type PinDelivery = "waiting" | "delivered" | "failed" | "expired";

/**
 * The pins of one repository or session.
 */
export type PinGroup = {
/**
 * Whose they are.
 */
owner: PinOwner,
/**
 * The repository's or the session's name.
 */
name: string,
/**
 * The pins themselves.
 */
pins: Array<Item>,
/**
 * For a session's pins, how each one's way to the agent stands, by its id.
 */
delivery: { [key in string]: PinDelivery }, };

/**
 * Whose pins they are.
 */
export type PinOwner = { "project": string } | { "session": string };

export type Point = { turn: number, at: string | null, tokens: number, };

/**
 * All that the user needs to compact a session themselves.
 */
export type Preparation = {
/**
 * The session as it is now.
 */
session: SessionView,
/**
 * The command that compacts, to be pasted into `terminal`.
 */
command: string,
/**
 * The session's name, and its tty or tmux pane where that is known.
 */
terminal: string,
/**
 * What is worth doing first.
 */
chores: Array<Chore>,
/**
 * A prompt that asks the agent to write down what it has learned.
 */
write_down: string,
/**
 * What each prompt would stop resending.
 */
saving: number,
/**
 * The checkpoint that was just saved.
 */
checkpoint: Checkpoint, };

/**
 * How much the loss of an item matters.
 */
export type Priority = "high" | "medium" | "low";

/**
 * Something that is wrong, and that the user may be able to mend.
 */
export type Problem = {
/**
 * What sort of thing it concerns.
 */
kind: ProblemKind,
/**
 * The file, folder or remote that it concerns.
 */
path: string,
/**
 * What is wrong, in words.
 */
cause: string, };

/**
 * The sorts of thing that a problem concerns.
 */
export type ProblemKind = "folder" | "file" | "config" | "store" | "hooks" | "remote";

/**
 * A repository to choose in the window.
 */
export type ProjectChoice = {
/**
 * Its name, with enough of its path to tell it from others of that name.
 */
name: string,
/**
 * The path of its main worktree.
 */
folder: string, };

/**
 * The likely range of a figure, with both ends included.
 */
export type Range = {
/**
 * The least that is likely.
 */
low: number,
/**
 * The most that is likely.
 */
high: number, };

/**
 * The kind of text that a search has found.
 */
export type RecallOrigin = "user" | "agent" | "command" | "tool" | "summary";

/**
 * What a search found.
 */
export type Recalled = {
/**
 * Best first. For one session, these are from what its compactions removed.
 */
excerpts: Array<Hit>,
/**
 * For one session, the hits that are still in its context.
 */
present: Array<Hit>,
/**
 * There are more hits than these.
 */
more: boolean,
/**
 * There are hits, but each has only some of the words.
 */
partial: boolean,
/**
 * For one session, how many it has had.
 */
compactions: number,
/**
 * What was looked for: a quotation as typed, or else each word in lower case and without its
 * ending.
 */
terms: Array<string>,
/**
 * The transcripts that could not be searched, each with its cause.
 */
unreadable: Array<string>, };

/**
 * The settings under `[record]`.
 */
export type RecordRules = {
/**
 * Its budget, in per cent of the trigger.
 */
percent: number, };

/**
 * Whether the record reached the agent after a compaction.
 */
export type RecordState = "given_back" | "due" | "not_given_back";

/**
 * One thing that the user can do about a compaction.
 */
export type RecoveryStep = {
/**
 * What to do, in words for a terminal.
 */
text: string,
/**
 * Ready to paste to the agent.
 */
paste: string | null, };

/**
 * The settings of the reminder.
 */
export type ReminderRules = {
/**
 * Whether there is a reminder at all.
 */
enabled: boolean,
/**
 * The names of the tools that count, between bars, or `*` for all.
 */
tools: string,
/**
 * The call on which the first reminder falls due.
 */
first: number,
/**
 * The calls between later reminders; with 0 there is only the first.
 */
every: number,
/**
 * Replaces `first`, and has the reminder spoken on that very call, however empty the context.
 */
threshold: number | null, };

/**
 * Another machine whose sessions are listed with this one's.
 */
export type Remote = {
/**
 * What its sessions are listed under.
 */
name: string,
/**
 * The program and arguments that run `freeboard` there.
 */
command: Array<string>, };

/**
 * What the sessions did over some time.
 */
export type Report = {
/**
 * When that time began.
 */
since: string,
/**
 * Each session that was active in it. Those that need the user come first, then the latest.
 */
sessions: Array<SessionReport>,
/**
 * The transcripts that could not be read, each with its cause.
 */
unreadable: Array<string>, };

/**
 * How far a request has come.
 */
export type RequestStage = "sent" | "queued" | "running" | "done" | "stopped";

/**
 * How a request ended with no compaction.
 */
export type RequestStop = {
/**
 * Which of the three ways it was.
 */
kind: StopKind,
/**
 * The cause, in the client's own words where it gave any.
 */
why: string | null, };

/**
 * A file that was read again.
 */
export type Reread = {
/**
 * Its path, from the session's folder where it lies in that.
 */
path: string,
/**
 * How often, not counting the first read of each context.
 */
times: number,
/**
 * What those reads added.
 */
tokens: number, };

/**
 * The settings under `[history]`.
 */
export type Retention = {
/**
 * How long history is kept. With 0 it is kept for ever.
 */
keep_days: number, };

/**
 * A failed command that the agent ran again after a compaction.
 */
export type Retry = {
/**
 * The command.
 */
command: string,
/**
 * Where it first ran again.
 */
line: number, };

/**
 * The audits of one session's compactions.
 */
export type Review = {
/**
 * The session's id.
 */
session: string,
/**
 * Each audit, oldest first.
 */
compactions: Array<Audit>,
/**
 * The audit met an internal error, so every verdict is `unverifiable`.
 */
crashed: boolean,
/**
 * Lines of the transcript that could not be read.
 */
skipped_lines: number,
/**
 * The name of the file that `promote` writes to.
 */
instruction_file: string, };

/**
 * How near a session is to its trigger.
 */
export type Risk = "ok" | "warning" | "critical";

/**
 * A page of the window.
 */
export type Route = { "view": "home" } | { "view": "session", id: string, } | { "view": "read", id: string, line?: number, } | { "view": "search" } | { "view": "usage" } | { "view": "lessons" } | { "view": "pins" } | { "view": "history" } | { "view": "compaction", id: string, line: number, } | { "view": "settings", section?: Section, } | { "view": "welcome" };

/**
 * A session, with the words that the pages show for it.
 */
export type Row = {
/**
 * Its project, branch and title.
 */
name: string,
/**
 * Its tokens and its trigger, as "345k of 367k".
 */
fill: string,
/**
 * What its room runs out before, such as "it compacts".
 */
deadline: string,
/**
 * Its risk in words.
 */
risk_words: string,
/**
 * Its state in a word.
 */
state_word: string,
/**
 * It is at risk, and neither muted, parked, stale nor ended.
 */
urgent: boolean,
/**
 * Whether it can colour the icon.
 */
counts: boolean,
/**
 * Why it needs the user, if it does.
 */
need: Need | null,
/**
 * That reason in a word or two.
 */
need_label: string | null,
/**
 * It has ended, or is taken to have.
 */
over: boolean,
/**
 * Why or when to compact, where that is worth saying.
 */
prompt: string | null,
/**
 * The id that its agent gave it.
 */
id: string,
/**
 * The name of the remote that it runs on.
 */
host: string | null,
/**
 * The agent's id, such as `claude-code`.
 */
agent: string,
/**
 * The agent's name as people write it.
 */
agent_name: string,
/**
 * Its transcript has gone, and this is read from Freeboard's archive.
 */
from_archive: boolean,
/**
 * What the user types in that agent to compact.
 */
compact_command: string,
/**
 * The name of the file from which its agent loads the project's rules.
 */
instruction_file: string,
/**
 * The folder that it works in.
 */
cwd: string,
/**
 * The repository's name, which all its worktrees share.
 */
project: string,
/**
 * The folder's name, where it is a linked worktree.
 */
worktree: string | null,
/**
 * The git branch there.
 */
branch: string | null,
/**
 * Its name, a generated title or its first prompt, masked and on one line.
 */
title: string | null,
/**
 * The model of its latest replies.
 */
model: string | null,
/**
 * What its client is doing.
 */
state: State,
/**
 * The context's size at the latest reply.
 */
tokens: number,
/**
 * An estimate of what has entered the context since.
 */
pending: number,
/**
 * The largest that any of its contexts has been.
 */
peak: number,
/**
 * The size rests on an estimate, and not on the API's count.
 */
estimated: boolean,
/**
 * The size of context that its client works with.
 */
window: number,
/**
 * The load at which its client compacts or stops.
 */
trigger: number,
/**
 * Where the trigger comes from.
 */
trigger_source: Source,
/**
 * Its client compacts by itself on reaching the trigger.
 */
fires_at_trigger: boolean,
/**
 * What its client does at the trigger.
 */
at_trigger: AtTrigger,
/**
 * Tokens and pending, in whole per cent of the trigger.
 */
percent: number,
/**
 * How near it is to the trigger.
 */
risk: Risk,
/**
 * The load from which its risk is `warning`.
 */
warning_at: number,
/**
 * The load from which its risk is `critical`.
 */
critical_at: number,
/**
 * How many compactions it has had.
 */
compactions: number,
/**
 * How many prompts, replies and tool results it has had.
 */
messages: number,
/**
 * When it last grew.
 */
last_active: string,
/**
 * The path of its transcript.
 */
transcript: string,
/**
 * A script started it, with nobody at the keyboard.
 */
headless: boolean,
/**
 * The user asked not to be told about it.
 */
muted: boolean,
/**
 * It has not grown for a while.
 */
parked: boolean,
/**
 * Its folder or its remote cannot be reached; these are the last figures seen.
 */
stale: boolean,
/**
 * The prompts and minutes that it has left.
 */
forecast: Forecast | null,
/**
 * Why now is a good moment to compact it, if it is.
 */
advice: Advice | null,
/**
 * How its latest compaction came out.
 */
audit: AuditNote | null,
/**
 * When its prompt cache goes cold, after which the next prompt re-reads the whole context.
 */
cache_expires_at: string | null,
/**
 * Freeboard can start a compaction in it.
 */
can_compact: boolean,
/**
 * Whether it can be asked for an instant compaction, which needs the plugin's module.
 */
can_compact_instantly: boolean,
/**
 * How a compaction that Freeboard was asked for stands.
 */
compaction: RequestStage | null,
/**
 * How that request ended, where it is `Stopped`.
 */
compaction_stop: RequestStop | null,
/**
 * Autopilot is on for it.
 */
autopilot: boolean,
/**
 * How its latest turn stands.
 */
turn: TurnState,
/**
 * What became of the record after its latest compaction. `None` before the first, and where
 * the record is off.
 */
record: RecordState | null,
/**
 * The last test that its latest turn ran failed.
 */
test_failing: boolean,
/**
 * Nothing has happened in it for a few minutes, so its user may have left.
 */
rested: boolean,
/**
 * Its user knows how it ended: they closed it themselves, or marked it as read.
 */
seen: boolean, };

/**
 * How many of the transcripts that are due have been read.
 */
export type Scan = { done: number, total: number, };

/**
 * The limits of a search. The default has none.
 */
export type SearchFilter = {
/**
 * Only the sessions that changed this file.
 */
file: string | null,
/**
 * Only what was written from this time on.
 */
since: string | null,
/**
 * Only one side's texts.
 */
from: SearchSide | null, };

/**
 * Whose texts a search is limited to.
 */
export type SearchSide = "user" | "agent" | "tool";

/**
 * The parts of Settings that something else points to.
 */
export type Section = "hooks" | "health";

/**
 * A handoff that was sent to a folder.
 */
export type SentHandoff = {
/**
 * The id of the session that it is from.
 */
session: string,
/**
 * What that session was about.
 */
headline: string,
/**
 * The top of the worktree that it was sent to.
 */
folder: string,
/**
 * When it was sent.
 */
at: string,
/**
 * How it stands.
 */
state: HandoffState,
/**
 * In the answer to sending it, the headline of another session's handoff whose place it took.
 */
replaced: string | null, };

/**
 * What one session did.
 */
export type SessionReport = {
/**
 * The session as it is now.
 */
session: SessionView,
/**
 * How it ended or what it is waiting for, in words.
 */
outcome: string,
/**
 * Whether it has a `need`.
 */
needs_you: boolean,
/**
 * Why it needs the user, by the rule that the panel and `check` follow.
 */
need: Need | null,
/**
 * Its compactions in that time, oldest first.
 */
compactions: Array<CompactionReport>,
/**
 * All of those in a few words; `None` without any.
 */
compactions_in_brief: string | null,
/**
 * How its latest turn stands.
 */
last_turn: LastTurn,
/**
 * When the user last said anything.
 */
last_heard: string | null,
/**
 * The tool call that has no result yet.
 */
pending_call: string | null,
/**
 * Commits, pushes and whatever else reached outside the working copy, oldest first.
 */
effects: Array<string>,
/**
 * The latest run of tests, with its result.
 */
last_test: string | null,
/**
 * Whether that run failed.
 */
test_failed: boolean,
/**
 * The end of the agent's latest reply.
 */
last_words: string | null, };

/**
 * All that is shown of one session.
 */
export type SessionView = {
/**
 * The id that its agent gave it.
 */
id: string,
/**
 * The name of the remote that it runs on.
 */
host: string | null,
/**
 * The agent's id, such as `claude-code`.
 */
agent: string,
/**
 * The agent's name as people write it.
 */
agent_name: string,
/**
 * Its transcript has gone, and this is read from Freeboard's archive.
 */
from_archive: boolean,
/**
 * What the user types in that agent to compact.
 */
compact_command: string,
/**
 * The name of the file from which its agent loads the project's rules.
 */
instruction_file: string,
/**
 * The folder that it works in.
 */
cwd: string,
/**
 * The repository's name, which all its worktrees share.
 */
project: string,
/**
 * The folder's name, where it is a linked worktree.
 */
worktree: string | null,
/**
 * The git branch there.
 */
branch: string | null,
/**
 * Its name, a generated title or its first prompt, masked and on one line.
 */
title: string | null,
/**
 * The model of its latest replies.
 */
model: string | null,
/**
 * What its client is doing.
 */
state: State,
/**
 * The context's size at the latest reply.
 */
tokens: number,
/**
 * An estimate of what has entered the context since.
 */
pending: number,
/**
 * The largest that any of its contexts has been.
 */
peak: number,
/**
 * The size rests on an estimate, and not on the API's count.
 */
estimated: boolean,
/**
 * The size of context that its client works with.
 */
window: number,
/**
 * The load at which its client compacts or stops.
 */
trigger: number,
/**
 * Where the trigger comes from.
 */
trigger_source: Source,
/**
 * Its client compacts by itself on reaching the trigger.
 */
fires_at_trigger: boolean,
/**
 * What its client does at the trigger.
 */
at_trigger: AtTrigger,
/**
 * Tokens and pending, in whole per cent of the trigger.
 */
percent: number,
/**
 * How near it is to the trigger.
 */
risk: Risk,
/**
 * The load from which its risk is `warning`.
 */
warning_at: number,
/**
 * The load from which its risk is `critical`.
 */
critical_at: number,
/**
 * How many compactions it has had.
 */
compactions: number,
/**
 * How many prompts, replies and tool results it has had.
 */
messages: number,
/**
 * When it last grew.
 */
last_active: string,
/**
 * The path of its transcript.
 */
transcript: string,
/**
 * A script started it, with nobody at the keyboard.
 */
headless: boolean,
/**
 * The user asked not to be told about it.
 */
muted: boolean,
/**
 * It has not grown for a while.
 */
parked: boolean,
/**
 * Its folder or its remote cannot be reached; these are the last figures seen.
 */
stale: boolean,
/**
 * The prompts and minutes that it has left.
 */
forecast: Forecast | null,
/**
 * Why now is a good moment to compact it, if it is.
 */
advice: Advice | null,
/**
 * How its latest compaction came out.
 */
audit: AuditNote | null,
/**
 * When its prompt cache goes cold, after which the next prompt re-reads the whole context.
 */
cache_expires_at: string | null,
/**
 * Freeboard can start a compaction in it.
 */
can_compact: boolean,
/**
 * Whether it can be asked for an instant compaction, which needs the plugin's module.
 */
can_compact_instantly: boolean,
/**
 * How a compaction that Freeboard was asked for stands.
 */
compaction: RequestStage | null,
/**
 * How that request ended, where it is `Stopped`.
 */
compaction_stop: RequestStop | null,
/**
 * Autopilot is on for it.
 */
autopilot: boolean,
/**
 * How its latest turn stands.
 */
turn: TurnState,
/**
 * What became of the record after its latest compaction. `None` before the first, and where
 * the record is off.
 */
record: RecordState | null,
/**
 * The last test that its latest turn ran failed.
 */
test_failing: boolean,
/**
 * Nothing has happened in it for a few minutes, so its user may have left.
 */
rested: boolean,
/**
 * Its user knows how it ended: they closed it themselves, or marked it as read.
 */
seen: boolean, };

/**
 * A value for `config.toml`; null goes back to the default.
 */
export type Setting = boolean | number | string | string[] | null;

/**
 * One thing that a plan adds or removes.
 */
export type SetupPart = {
/**
 * What it is.
 */
what: string,
/**
 * The file or folder that holds it.
 */
path: string, };

/**
 * Installing or uninstalling, worked out and not yet done.
 */
export type SetupPlan = {
/**
 * Each thing that is added or removed, and where. It is empty if nothing would change.
 */
parts: Array<SetupPart>,
/**
 * The changes to the user's own files, with their diffs.
 */
changes: Array<Change>,
/**
 * What the user has to do afterwards.
 */
next: string | null, };

/**
 * What a loss that is not yet restored does to the agent.
 */
export type Severity = "warning" | "blocker";

/**
 * Which of a session's items reach every session of its project.
 */
export type SharedItems = {
/**
 * The ids of the project's pins.
 */
project_pins: Array<string>,
/**
 * Those of the rules asked about that the project's instruction file has.
 */
promoted: Array<string>, };

/**
 * A switch for each signal. One that was right in under 80% of its labelled calls is off (see
 * docs/measurements.md).
 */
export type Signals = {
/**
 * The switch of [`Signal::Plan`].
 */
plan: boolean,
/**
 * The switch of [`Signal::TasksDone`].
 */
tasks_done: boolean,
/**
 * The switch of [`Signal::Commit`].
 */
commit: boolean,
/**
 * The switch of [`Signal::NewTask`].
 */
new_task: boolean,
/**
 * The switch of [`Signal::Abandoned`].
 */
abandoned: boolean,
/**
 * The switch of [`Signal::TestsPassed`].
 */
tests_passed: boolean,
/**
 * The switch of [`Signal::Exploration`].
 */
exploration: boolean,
/**
 * The switch of [`Signal::NewArea`].
 */
new_area: boolean,
/**
 * The switch of [`Signal::RepeatedQuestion`].
 */
repeated_question: boolean,
/**
 * The switch of [`Signal::RepeatedFailure`].
 */
repeated_failure: boolean,
/**
 * The switch of [`Signal::RepeatedExplanation`].
 */
repeated_explanation: boolean,
/**
 * The switch of [`Signal::Rereading`].
 */
rereading: boolean, };

/**
 * Where a session's trigger comes from.
 */
export type Source = "override" | "observed" | "settings" | "default" | "assumed";

/**
 * Whose words an item is.
 */
export type Speaker = "user" | "agent";

/**
 * Where an item stands, for the kinds that have more than one stage.
 */
export type Stage = "awaiting" | "owed" | "active" | "answered" | "changed" | "failing";

/**
 * What a session's client is doing.
 */
export type State = "busy" | "idle" | "waiting" | "ended" | "unknown";

/**
 * What the history shows of a period.
 */
export type Stats = {
/**
 * The figures over its compactions.
 */
metrics: Metrics,
/**
 * Those that are past their limits.
 */
alerts: Array<HealthAlert>,
/**
 * Its compactions, the latest first.
 */
latest: Array<ListedCompaction>,
/**
 * Every repository in the history, whatever the filter.
 */
projects: Array<string>, };

/**
 * Whether a compaction kept an item.
 */
export type Status = "kept" | "unsure" | "lost";

/**
 * The ways in which a request ends with no compaction.
 */
export type StopKind = "cancelled" | "expired" | "failed";

export type Subagent = { id: string, purpose: string, tokens: number, peak: number, compactions: number, last_active: string | null, };

/**
 * How a summary differs from what was said.
 */
export type SummaryChange = "negation" | "number" | "name" | "invented";

/**
 * One of the fields of `Switches`.
 */
export type Switch = "popout" | "paused" | "login";

/**
 * The state of each switch.
 */
export type Switches = {
/**
 * The popout is out.
 */
popout: boolean,
/**
 * Notifications are paused.
 */
paused: boolean,
/**
 * The app starts at login.
 */
login: boolean, };

/**
 * The two levels of risk, in per cent of the trigger.
 */
export type Thresholds = {
/**
 * From here a session is amber.
 */
warning: number,
/**
 * From here a session is red.
 */
critical: number, };

/**
 * One session in depth.
 */
export type Timeline = {
/**
 * Its context's size over time, oldest first.
 */
points: Array<Point>,
/**
 * Its compactions, oldest first.
 */
drops: Array<ChartDrop>,
/**
 * The largest tool results in the present context, largest first.
 */
fillers: Array<Filler>,
/**
 * Its subagents, the latest first.
 */
subagents: Array<Subagent>,
/**
 * The line that resumes it in a shell.
 */
resume_command: string, };

export type ToolCall = { line: number, result_line: number | null, tool: string,
/**
 * Its command, path or query, on one line.
 */
subject: string, failed: boolean, };

/**
 * One message of the record.
 */
export type Turn = {
/**
 * Where it stands in the transcript.
 */
line: number,
/**
 * When it was sent, where that is known.
 */
at: string | null,
/**
 * Who spoke and on what occasion, as the record words it.
 */
heading: string,
/**
 * The text in pieces, each with the id of the item that it is, if any.
 */
pieces: Array<[string, string | null]>,
/**
 * The end of the agent's turn.
 */
reply: string | null, };

/**
 * The state of the latest turn. Its texts are masked, and fit on one line.
 */
export type TurnState = { "kind": "finished" } | { "kind": "working", "text": string | null } | { "kind": "asked", "text": string } | { "kind": "interrupted" } | { "kind": "failed", "text": string };

/**
 * The answer of `freeboard usage`. Each list is largest first.
 */
export type Usage = {
/**
 * How many sessions had a request that was counted.
 */
sessions: number,
/**
 * How many requests those were.
 */
requests: number,
/**
 * The sum of the sources: the size that each context grew to.
 */
tokens: number,
/**
 * What the contexts grew by.
 */
sources: Array<UsageSource>,
/**
 * The largest results of tools.
 */
largest: Array<LargeResult>,
/**
 * The files that were read again, unchanged, in a context that still had them.
 */
rereads: Array<Reread>,
/**
 * The tokens that were written to the prompt cache again after it had expired.
 */
cold_cache_tokens: number,
/**
 * At most three things that the user can act on.
 */
findings: Array<UsageFinding>,
/**
 * The transcripts that could not be read, each with its cause.
 */
unreadable: Array<string>, };

/**
 * Something that the user can act on.
 */
export type UsageFinding = {
/**
 * What happened, with its figure.
 */
text: string,
/**
 * What to do about it.
 */
advice: string,
/**
 * The tokens at stake.
 */
tokens: number, };

/**
 * One cause of growth.
 */
export type UsageSource = {
/**
 * A tool's name, `start-up`, `user` or `agent`.
 */
name: string,
/**
 * What it added.
 */
tokens: number, };

/**
 * The settings under `[validation]`.
 */
export type Validation = {
/**
 * Whether each compaction is audited and the record given back.
 */
enabled: boolean,
/**
 * What a loss that is not yet restored does to the agent.
 */
severity: Severity, };

/**
 * How a compaction's summary came out in its audit.
 */
export type Verdict = "passed" | "failed" | "unverifiable";

/**
 * All that a page draws without asking.
 */
export type ViewModel = {
/**
 * Grows with every change, so that a page can tell a late answer from a newer event.
 */
revision: number,
/**
 * One line on all the sessions.
 */
headline: string,
/**
 * The sessions, most pressing first.
 */
rows: Array<Row>,
/**
 * What cannot be read or is broken.
 */
problems: Array<Problem>,
/**
 * The folders that are searched.
 */
roots: Array<string>,
/**
 * When the last full check was.
 */
checked_at: string,
/**
 * What the popout shows.
 */
dial: Dial,
/**
 * The menu's on-off choices.
 */
switches: Switches,
/**
 * The progress of an update of the history, while one runs.
 */
scan: Scan | null,
/**
 * Whether the sessions are invented.
 */
demo: boolean, };

/**
 * What a session knows now.
 */
export type WorkingState = {
/**
 * Pins first, then in the order they were said; the dismissed too. Nothing is judged, so
 * `status` says nothing.
 */
items: Array<Finding>,
/**
 * The record so far.
 */
conversation: Array<Turn>,
/**
 * All of it as one page.
 */
markdown: string, };

export type Requests = {
  mute: (args: { id: string, muted: boolean }) => null;
  mark_read: (args: { id: string }) => null;
  set_trigger: (args: { id: string, trigger: number | null }) => null;
  forget: (args: { id: string }) => Forgot;
  timeline: (args: { session: string }) => Timeline;
  usage: (args: { session: string }) => Usage;
  explain: (args: { session: string }) => Explanation;
  request_compaction: (args: { session: string }) => CompactOutcome;
  request_instant_compaction: (args: { session: string }) => CompactOutcome;
  prepare: (args: { session: string }) => Preparation;
  cancel_compact: (args: { session: string }) => null;
  set_autopilot: (args: { session: string, on: boolean }) => null;
  review: (args: { session: string }) => Review;
  state: (args: { session: string }) => WorkingState;
  handoff: (args: { session: string }) => string;
  save_handoff: (args: { session: string }) => string;
  recall: (args: { session: string, query: string }) => Recalled;
  conversation: (args: { session: string, anchor: Anchor }) => ConversationPage;
  conversation_name: (args: { session: string }) => string | null;
  entry: (args: { session: string, line: number }) => Array<Passage>;
  pin_text: (args: { session: string, text: string, kind: Kind }) => Item;
  pin: (args: { session: string, item: string, pinned: boolean }) => Item;
  dismiss: (args: { session: string, item: string, reason: Dismissal | null }) => Item;
  promote: (args: { session: string, item: string, apply: boolean }) => Change;
  shared_items: (args: { session: string, rules: Array<string> }) => SharedItems;
  send_handoff: (args: { session: string, folder: string }) => SentHandoff;
  cancel_handoff: (args: { folder: string }) => boolean;
  sent_handoffs: () => Array<SentHandoff>;
  handoff_shortened: (args: { session: string }) => string;
  search: (args: { query: string, folder: string | null, filter: SearchFilter }) => Recalled;
  close_conversation: () => null;
  unread_report: () => Report;
  mark_report_read: () => null;
  projects: () => Array<ProjectChoice>;
  all_pins: () => Array<PinGroup>;
  pin_project: (args: { folder: string, text: string }) => Item;
  replace_pin: (args: { owner: PinOwner, id: string, text: string | null }) => null;
  overview: () => string | null;
  usage_of_many: (args: { folder: string | null, days: number | null }) => Usage;
  lessons: (args: { folder: string }) => Array<Lesson>;
  pin_lesson: (args: { folder: string, lesson: string }) => Item;
  promote_lesson: (args: { folder: string, lesson: string, apply: boolean }) => Change;
  dismiss_lesson: (args: { folder: string, lesson: string }) => null;
  reopen_lesson: (args: { folder: string, lesson: string }) => boolean;
  stats: (args: { days: number | null, project: string | null }) => Stats;
  expiring: (args: { days: number }) => Expiring;
  delete_history: () => null;
  archive_size: () => string;
  hook_statuses: () => Array<HookStatus>;
  plan_hooks: (args: { install: boolean }) => SetupPlan;
  set_hooks: (args: { install: boolean }) => null;
  doctor: () => Array<Checkup>;
  config: () => Config;
  config_file: () => string;
  set_config: (args: { key: string, value: Setting }) => Config;
  folder_doubt: (args: { folder: string }) => FolderDoubt | null;
  add_remote: (args: { name: string, command: string }) => null;
  remove_remote: (args: { name: string }) => null;
  notify_test: () => null;
  view_model: () => ViewModel;
  check: () => null;
  flip: (args: { switch: Switch, on: boolean }) => null;
  copy: (args: { text: string }) => null;
  compact: (args: { session: string }) => Copied | null;
  compact_instantly: (args: { session: string }) => null;
  export_conversation: (args: { session: string }) => string;
  update_history: () => Array<Problem>;
  past_session: (args: { past: string }) => Row | null;
  path_offer: () => string | null;
  add_to_path: () => null;
  tray_absence: () => string | null;
  fit_panel: (args: { height: number, ratio: number }) => null;
  close_panel: () => null;
  press_popout: (args: { check: boolean }) => boolean;
  open: (args: { route: Route }) => null;
  destination: () => Route;
};
