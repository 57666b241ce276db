// Generated from src-tauri/src/ipc/mod.rs by `UPDATE_IPC=1 cargo test -p freeboard-tray`.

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

export type AdviceRules = { enabled: boolean, early_warning: boolean, signals: Signals, reminder: ReminderRules, };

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
retried: Array<Retry>, identifiers_used: Array<string>, identifiers_unused: Array<string>, };

/**
 * Which rows a page holds.
 */
export type Anchor = "end" | { "around": number } | { "from": number } | { "before": number };

/**
 * What happens when a session reaches its trigger.
 */
export type AtTrigger = "compacts" | "compacts_when_refused" | "stops";

export type Audit = {
/**
 * Of the summary alone: restoring does not change it, dismissing does.
 */
verdict: Verdict, items: Array<Finding>,
/**
 * What the summary ascribes to the user, and the record does not have.
 */
invented: Array<Finding>,
/**
 * The whole record up to this compaction.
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
 * What the hooks send: the record, then what else the summary lacks.
 */
restoration: string,
/**
 * All that reached the agent from Freeboard before the next compaction.
 */
delivered: string | null, summary: string | null, conversation: Array<Turn>, afterwards: Afterwards, recovery: Array<RecoveryStep>,
/**
 * The same in every copy of the boundary record.
 */
id: string,
/**
 * 1 for the session's first.
 */
number: number, line: number, at: string | null, trigger: Cause,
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
messages_removed: number, prompts_removed: number, pre_tokens: number | null,
/**
 * The first reply's request, where there has been one; else the agent's own figure for what it kept.
 */
post_tokens: number | null, };

/**
 * The latest compaction's audit, in brief.
 */
export type AuditNote = { line: number, verdict: Verdict,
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

export type Autopilot = { enabled: boolean, };

/**
 * The values above the bucket before, up to and including `up_to`. The last bucket has no bound.
 */
export type Bucket = { up_to: number | null, count: number, };

export type Cause = "auto" | "manual" | "unknown";

/**
 * An edit to a file of the user's, which can be shown before it is made.
 */
export type Change = { path: string,
/**
 * A unified diff; empty if nothing would change.
 */
diff: string, };

/**
 * A compaction on the chart.
 */
export type ChartDrop = { line: number, cause: Cause, before: Point, after: number, };

export type Checkpoint = { path: string, git: GitStatus | null, };

export type Checkup = { subject: string, health: Health,
/**
 * What was found, and for a fault, how to mend it.
 */
detail: string, };

export type Chore = {
/**
 * `3 open tasks`.
 */
title: string,
/**
 * The first few of them.
 */
examples: Array<string>, count: number, };

export type CompactionReport = { number: number, line: number, at: string | null, trigger: Cause, verdict: Verdict,
/**
 * The record reached the agent afterwards.
 */
record_given: boolean, lost: Array<Loss>, };

export type Config = { roots: Array<string>, remotes: Array<Remote>, wsl: boolean, check_minutes: number, max_age_hours: number, parked_minutes: number, thresholds: Thresholds, limits: Limits, notifications: Notifications, advice: AdviceRules, validation: Validation, hooks: HookRules, autopilot: Autopilot, history: Retention, health: HealthLimits, };

export type ConversationPage = {
/**
 * The number of the first of `rows`, and how many the conversation has.
 */
first: number, total: number, rows: Array<ConversationRow>,
/**
 * The lines of all its compactions.
 */
compactions: Array<number>,
/**
 * A message of this many characters was cut.
 */
cut_at: number, };

export type ConversationRow = { "kind": "speech" } & Passage | { "kind": "calls", line: number, calls: Array<ToolCall>, } | { "kind": "compaction", line: number, at: string | null, cause: Cause, pre_tokens: number | null, };

/**
 * The line to paste is on the clipboard, because Freeboard could not compact the session itself.
 */
export type Copied = { why: string, ready: Preparation, };

/**
 * What the popout shows.
 */
export type Dial = { risk: Risk | null, percent: number, text: string, description: string, };

export type Dismissal = "done" | "changed" | "not_needed" | "unstated";

/**
 * What a shorter `keep_days` would delete now.
 */
export type Expiring = { compactions: number, of_compactions: number,
/**
 * Sessions whose folder of saved files would go, and the handoffs in those folders.
 */
sessions: number, handoffs: number, };

export type Explanation = { session: SessionView,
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

export type Finding = { status: Status,
/**
 * How the summary differs, where it has the item but not as it was said.
 */
change: SummaryChange | null, priority: Priority,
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
lasting: boolean, pinned: boolean, dismissed: Dismissal | null,
/**
 * The number of the latest earlier compaction that kept it.
 */
kept_by: number | null,
/**
 * Made from the speaker and the words, so it is the same in every audit and every copy of the session.
 */
id: string, kind: Kind, speaker: Speaker, text: string,
/**
 * The agent's words that this answers.
 */
question: string | null,
/**
 * Where it was first said; 0 for a pin, which is in no transcript.
 */
line: number, at: string | null, stage: Stage | null, };

/**
 * Why a folder that the user wants to add will show no more sessions.
 */
export type FolderDoubt = { why: string,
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
export type Forecast = { prompts: Range,
/**
 * Working minutes; pauses do not count.
 */
minutes: Range,
/**
 * The range that suits the session's state: `1–3 prompts left`, `about 10–25 min left`.
 */
text: string, };

export type GitStatus = {
/**
 * `None` on a detached head.
 */
branch: string | null,
/**
 * `None` before the first commit.
 */
head: string | null,
/**
 * The first of the changed and untracked paths, from the top of the worktree.
 */
changed: Array<string>, changed_count: number, };

export type Health = "ok" | "note" | "fault";

export type HealthAlert = { level: Risk,
/**
 * The key under `[health]` that sets it.
 */
setting: string, message: string, advice: string, };

/**
 * Where each alert begins.
 */
export type HealthLimits = { failed_warning_percent: number, failed_critical_percent: number, mean_turn: number, messages_removed: number, compacted_percent: number, validation_ms: number, crashes: number, least_cases: number, };

export type Histogram = { count: number, sum: number, mean: number | null, p50: number | null, p95: number | null, buckets: Array<Bucket>, };

export type Hit = { session: string, agent_name: string, project: string, title: string | null,
/**
 * The user went back to before it, so it is no longer part of the conversation.
 */
rewound: boolean, line: number, at: string | null, origin: RecallOrigin, text: string, score: number,
/**
 * The whole message, where there are few matches.
 */
whole: string | null, };

export type HookRules = { steer: boolean, warnings: boolean, tell_agent: boolean, };

export type HookState = "absent" | "installed" | "awaiting" | "outdated" | "broken" | "elsewhere";

export type HookStatus = { agent_name: string, path: string, state: HookState,
/**
 * The state in words, and for a fault, how to mend it.
 */
detail: string,
/**
 * Whether installing would add, update or mend them.
 */
install_helps: boolean, };

export type Item = {
/**
 * Made from the speaker and the words, so it is the same in every audit and every copy of the session.
 */
id: string, kind: Kind, speaker: Speaker, text: string,
/**
 * The agent's words that this answers.
 */
question: string | null,
/**
 * Where it was first said; 0 for a pin, which is in no transcript.
 */
line: number, at: string | null, stage: Stage | null, };

export type Kind = "objective" | "request" | "rule" | "decision" | "todo" | "dead_end" | "blocker" | "identifier" | "note" | "file" | "test_result";

/**
 * How the latest turn stands, as far as the transcript shows.
 */
export type LastTurn = "unfinished" | "finished" | "asked" | "interrupted";

export type Limits = { window: number | null, trigger: number | null, models: { [key in string]: ModelLimits }, };

export type Loss = { text: string, given_back: boolean, };

export type Metrics = { "compaction.detected": number, "compaction.automatic": number, "compaction.manual": number, "compaction.validation.passed": number, "compaction.validation.failed": number, "compaction.validation.unverifiable": number, "compaction.validation.crashed": number, "compaction.validation.duration_ms": Histogram, "compaction.turn_at_compaction": Histogram, "compaction.messages_removed": Histogram, "compaction.items_restored": number, "sessions.total": number, "sessions.compacted": number,
/**
 * From 0 to 1.
 */
"sessions.compacted_share": number, };

export type ModelLimits = { window: number | null, trigger: number | null, };

export type Notifications = { enabled: boolean, headless: boolean,
/**
 * How long one stays; the desktop decides where this is not set.
 */
seconds: number | null, };

/**
 * One speaker's text on a line, uncut.
 */
export type Passage = { line: number, at: string | null, origin: RecallOrigin,
/**
 * The tool that was called, or what the user's words answer.
 */
about: string | null, text: string, };

/**
 * What history keeps of one compaction. It holds no transcript text.
 */
export type PastCompaction = { session: string, agent: string, project: string, line: number, at: string, cause: Cause, turn: number, messages_removed: number, trigger: number, verdict: Verdict, crashed: boolean, validation_ms: number, restored: number,
/**
 * What autopilot did about it, and why.
 */
autopilot: string | null, };

export type PinGroup = { owner: PinOwner, name: string, pins: Array<Item>, };

export type PinOwner = { "project": string } | { "session": string };

export type Point = { turn: number, at: string | null, tokens: number, };

export type Preparation = { session: SessionView,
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
saving: number, checkpoint: Checkpoint, };

export type Priority = "high" | "medium" | "low";

export type Problem = { kind: ProblemKind, path: string, cause: string, };

export type ProblemKind = "folder" | "file" | "config" | "store" | "hooks" | "remote";

/**
 * A repository to choose in the window.
 */
export type ProjectChoice = { name: string, folder: string, };

export type Range = { low: number, high: number, };

export type RecallOrigin = "user" | "agent" | "command" | "tool" | "summary";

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
 * What was looked for, in lower case and without endings.
 */
terms: Array<string>,
/**
 * The transcripts that could not be searched, each with its cause.
 */
unreadable: Array<string>, };

export type RecoveryStep = { text: string,
/**
 * Ready to paste to the agent.
 */
paste: string | null, };

export type ReminderRules = { enabled: boolean,
/**
 * The names of the tools that count, between bars, or `*` for all.
 */
tools: string, first: number,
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
export type Remote = { name: string,
/**
 * The program and arguments that run `freeboard` there.
 */
command: Array<string>, };

export type Report = { since: string,
/**
 * Those that need the user first, then the latest.
 */
sessions: Array<SessionReport>,
/**
 * The transcripts that could not be read, each with its cause.
 */
unreadable: Array<string>, };

export type RequestStage = "sent" | "queued" | "running" | "done" | "stopped";

export type Retention = { keep_days: number, };

export type Retry = { command: string, line: number, };

export type Review = { session: string,
/**
 * Oldest first.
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

export type Risk = "ok" | "warning" | "critical";

export type Route = { "view": "home" } | { "view": "session", id: string, } | { "view": "read", id: string, line?: number, } | { "view": "search" } | { "view": "pins" } | { "view": "history" } | { "view": "compaction", id: string, line: number, } | { "view": "settings", section?: Section, } | { "view": "welcome" };

export type Row = { name: string, fill: string, risk_words: string, state_word: string,
/**
 * It is at risk, and neither muted, parked, stale nor ended.
 */
urgent: boolean, counts: boolean,
/**
 * Why or when to compact, where that is worth saying.
 */
prompt: string | null,
/**
 * The name of the file from which its agent reads a project's rules.
 */
instructions: string, id: string,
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
 * What the user types in that agent to compact.
 */
compact_command: string, cwd: string,
/**
 * The repository's name, which all its worktrees share.
 */
project: string,
/**
 * The folder's name, where it is a linked worktree.
 */
worktree: string | null, branch: string | null, title: string | null, model: string | null, state: State, tokens: number, pending: number, peak: number, estimated: boolean, window: number, trigger: number, trigger_source: Source, fires_at_trigger: boolean, at_trigger: AtTrigger,
/**
 * Tokens and pending, in whole per cent of the trigger.
 */
percent: number, risk: Risk,
/**
 * The thresholds in force, as counts.
 */
warning_at: number, critical_at: number, compactions: number, messages: number, last_active: string, transcript: string, headless: boolean, muted: boolean,
/**
 * It has not grown for a while.
 */
parked: boolean,
/**
 * Its folder or its remote cannot be reached; these are the last figures seen.
 */
stale: boolean, forecast: Forecast | null, advice: Advice | null, audit: AuditNote | null,
/**
 * When its prompt cache goes cold, after which the next prompt re-reads the whole context.
 */
cache_expires_at: string | null,
/**
 * Freeboard can start a compaction in it.
 */
can_compact: boolean,
/**
 * How a compaction that Freeboard was asked for stands.
 */
compaction: RequestStage | null, autopilot: boolean, };

/**
 * How many of the transcripts that are due have been read.
 */
export type Scan = { done: number, total: number, };

/**
 * The parts of Settings that something else points to.
 */
export type Section = "hooks" | "health";

export type SessionReport = { session: SessionView,
/**
 * How it ended or what it is waiting for, in words.
 */
outcome: string,
/**
 * It is waiting, was cut short, has a failing test, or lost something that was not given back.
 */
needs_you: boolean,
/**
 * Oldest first.
 */
compactions: Array<CompactionReport>,
/**
 * All of those in a few words; `None` without any.
 */
compactions_in_brief: string | null, last_turn: LastTurn,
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
effects: Array<string>, last_test: string | null, test_failed: boolean,
/**
 * The end of the agent's latest reply.
 */
last_words: string | null, };

export type SessionView = { id: string,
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
 * What the user types in that agent to compact.
 */
compact_command: string, cwd: string,
/**
 * The repository's name, which all its worktrees share.
 */
project: string,
/**
 * The folder's name, where it is a linked worktree.
 */
worktree: string | null, branch: string | null, title: string | null, model: string | null, state: State, tokens: number, pending: number, peak: number, estimated: boolean, window: number, trigger: number, trigger_source: Source, fires_at_trigger: boolean, at_trigger: AtTrigger,
/**
 * Tokens and pending, in whole per cent of the trigger.
 */
percent: number, risk: Risk,
/**
 * The thresholds in force, as counts.
 */
warning_at: number, critical_at: number, compactions: number, messages: number, last_active: string, transcript: string, headless: boolean, muted: boolean,
/**
 * It has not grown for a while.
 */
parked: boolean,
/**
 * Its folder or its remote cannot be reached; these are the last figures seen.
 */
stale: boolean, forecast: Forecast | null, advice: Advice | null, audit: AuditNote | null,
/**
 * When its prompt cache goes cold, after which the next prompt re-reads the whole context.
 */
cache_expires_at: string | null,
/**
 * Freeboard can start a compaction in it.
 */
can_compact: boolean,
/**
 * How a compaction that Freeboard was asked for stands.
 */
compaction: RequestStage | null, autopilot: boolean, };

/**
 * A value for `config.toml`; null goes back to the default.
 */
export type Setting = boolean | number | string | string[] | null;

export type Severity = "warning" | "blocker";

/**
 * A switch for each signal. One that was right in under 80% of its labelled calls is off (see docs/measurements.md).
 */
export type Signals = { plan: boolean, tasks_done: boolean, commit: boolean, new_task: boolean, abandoned: boolean, tests_passed: boolean, exploration: boolean, new_area: boolean, repeated_question: boolean, repeated_failure: boolean, repeated_explanation: boolean, rereading: boolean, };

export type Source = "override" | "observed" | "settings" | "default" | "assumed";

export type Speaker = "user" | "agent";

/**
 * Where an item stands, for the kinds that have more than one stage.
 */
export type Stage = "awaiting" | "owed" | "active" | "answered" | "changed" | "failing";

export type State = "busy" | "idle" | "waiting" | "ended" | "unknown";

export type Stats = { metrics: Metrics, alerts: Array<HealthAlert>,
/**
 * Latest first.
 */
latest: Array<PastCompaction>,
/**
 * Every repository in the history, whatever the filter.
 */
projects: Array<string>, };

export type Status = "kept" | "unsure" | "lost";

export type Subagent = { id: string, purpose: string, tokens: number, peak: number, compactions: number, last_active: string | null, };

/**
 * How a summary differs from what was said.
 */
export type SummaryChange = "negation" | "number" | "name" | "invented";

export type Switch = "popout" | "paused" | "login";

export type Switches = { popout: boolean, paused: boolean, login: boolean, };

/**
 * In per cent of the trigger.
 */
export type Thresholds = { warning: number, critical: number, };

export type Timeline = { points: Array<Point>, drops: Array<ChartDrop>,
/**
 * The largest tool results in the present context, largest first.
 */
fillers: Array<Filler>,
/**
 * The latest first.
 */
subagents: Array<Subagent>, resume_command: string, };

export type ToolCall = { line: number, result_line: number | null, tool: string,
/**
 * Its command, path or query, on one line.
 */
subject: string, failed: boolean, };

/**
 * One message of the record.
 */
export type Turn = { line: number, at: string | null,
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

export type Validation = { enabled: boolean, severity: Severity, };

export type Verdict = "passed" | "failed" | "unverifiable";

export type ViewModel = {
/**
 * Grows with every change, so that a page can tell a late answer from a newer event.
 */
revision: number, headline: string, rows: Array<Row>, problems: Array<Problem>, roots: Array<string>, checked_at: string, dial: Dial, switches: Switches, scan: Scan | null, demo: boolean, };

export type WorkingState = {
/**
 * Pins first, then in the order they were said; the dismissed too. Nothing is judged, so `status` says nothing.
 */
items: Array<Finding>,
/**
 * The record so far.
 */
conversation: Array<Turn>, markdown: string, };

export type Requests = {
  view_model: () => ViewModel;
  check: () => null;
  flip: (args: { switch: Switch, on: boolean }) => null;
  mute: (args: { id: string, muted: boolean }) => null;
  copy: (args: { text: string }) => null;
  timeline: (args: { session: string }) => Timeline;
  explain: (args: { session: string }) => Explanation;
  set_trigger: (args: { id: string, trigger: number | null }) => null;
  compact: (args: { session: string }) => Copied | null;
  cancel_compact: (args: { session: string }) => null;
  set_autopilot: (args: { session: string, on: boolean }) => null;
  review: (args: { session: string }) => Review;
  state: (args: { session: string }) => WorkingState;
  handoff: (args: { session: string }) => string;
  save_handoff: (args: { session: string }) => string;
  send_handoff: (args: { session: string, folder: string }) => string;
  recall: (args: { session: string, query: string }) => Recalled;
  search: (args: { query: string, folder: string | null }) => Recalled;
  conversation: (args: { session: string, anchor: Anchor }) => ConversationPage;
  conversation_name: (args: { session: string }) => string | null;
  close_conversation: () => null;
  entry: (args: { session: string, line: number }) => Array<Passage>;
  export_conversation: (args: { session: string }) => string;
  unread_report: () => Report;
  mark_report_read: () => null;
  projects: () => Array<ProjectChoice>;
  all_pins: () => Array<PinGroup>;
  pin_project: (args: { folder: string, text: string }) => Item;
  replace_pin: (args: { owner: PinOwner, id: string, text: string | null }) => null;
  pin_text: (args: { session: string, text: string, kind: Kind }) => Item;
  pin: (args: { session: string, item: string, pinned: boolean }) => Item;
  dismiss: (args: { session: string, item: string, reason: Dismissal | null }) => Item;
  promote: (args: { session: string, item: string, apply: boolean }) => Change;
  update_history: () => Array<Problem>;
  stats: (args: { days: number | null, project: string | null }) => Stats;
  past_session: (args: { past: string }) => Row | null;
  expiring: (args: { days: number }) => Expiring;
  delete_history: () => null;
  hook_statuses: () => Array<HookStatus>;
  plan_hooks: (args: { install: boolean }) => Array<Change>;
  set_hooks: (args: { install: boolean }) => Array<string>;
  doctor: () => Array<Checkup>;
  config: () => Config;
  config_file: () => string;
  set_config: (args: { key: string, value: Setting }) => Config;
  folder_doubt: (args: { folder: string }) => FolderDoubt | null;
  add_remote: (args: { name: string, command: string }) => null;
  remove_remote: (args: { name: string }) => null;
  notify_test: () => null;
  path_offer: () => string | null;
  add_to_path: () => null;
  tray_absence: () => string | null;
  fit_panel: (args: { height: number, ratio: number }) => null;
  close_panel: () => null;
  press_popout: (args: { check: boolean }) => boolean;
  open: (args: { route: Route }) => null;
  destination: () => Route;
};
