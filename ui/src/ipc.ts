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
 * What happens when a session reaches its trigger.
 */
export type AtTrigger = "compacts" | "compacts_when_refused" | "stops";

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
restored: number, };

export type Board = {
/**
 * Grows with every change, so that a page can tell a late answer from a newer event.
 */
revision: number, headline: string, rows: Array<Row>, problems: Array<Problem>, roots: Array<string>, checked_at: string, dial: Dial, switches: Switches, demo: boolean, };

export type Cause = "auto" | "manual" | "unknown";

/**
 * A compaction on the chart.
 */
export type ChartDrop = { line: number, cause: Cause, before: Point, after: number, };

export type Config = { roots: Array<string>, check_minutes: number, max_age_hours: number, parked_minutes: number, thresholds: Thresholds, limits: Limits, notifications: Notifications, advice: AdviceRules, validation: Validation, hooks: HookRules, history: Retention, };

/**
 * What the popout shows.
 */
export type Dial = { risk: Risk | null, percent: number, text: string, description: string, };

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

/**
 * What is left before the trigger.
 */
export type Forecast = { prompts: Range,
/**
 * Working minutes; pauses do not count.
 */
minutes: Range,
/**
 * The range that suits the session's state: `1–3 prompts left`, `about 10–25 min`.
 */
text: string, };

export type HookRules = { steer: boolean, warnings: boolean, };

export type Limits = { window: number | null, trigger: number | null, models: { [key in string]: ModelLimits }, };

export type ModelLimits = { window: number | null, trigger: number | null, };

export type Notifications = { enabled: boolean, headless: boolean,
/**
 * How long one stays; the desktop decides where this is not set.
 */
seconds: number | null, };

export type Point = { turn: number, at: string | null, tokens: number, };

export type Problem = { kind: ProblemKind, path: string, cause: string, };

export type ProblemKind = "folder" | "file" | "config" | "store" | "hooks";

export type Range = { low: number, high: number, };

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

export type Retention = { keep_days: number, };

export type Risk = "ok" | "warning" | "critical";

export type Route = { "view": "home" } | { "view": "session", id: string, } | { "view": "history" } | { "view": "settings" } | { "view": "welcome" };

export type Row = { name: string, fill: string, risk_words: string, state_word: string,
/**
 * It is at risk, and neither muted, parked, stale nor ended.
 */
urgent: boolean, counts: boolean,
/**
 * The name of the file from which its agent reads a project's rules.
 */
instructions: string, id: string,
/**
 * `claude-code` or `codex`.
 */
agent: string,
/**
 * The agent's name as people write it.
 */
agent_name: string, cwd: string,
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
 * Its folder cannot be reached; these are the last figures seen.
 */
stale: boolean, forecast: Forecast | null, advice: Advice | null, audit: AuditNote | null, };

export type SessionView = { id: string,
/**
 * `claude-code` or `codex`.
 */
agent: string,
/**
 * The agent's name as people write it.
 */
agent_name: string, cwd: string,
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
 * Its folder cannot be reached; these are the last figures seen.
 */
stale: boolean, forecast: Forecast | null, advice: Advice | null, audit: AuditNote | null, };

/**
 * A value for `config.toml`; null goes back to the default.
 */
export type Setting = boolean | number | string | string[] | null;

export type Severity = "warning" | "blocker";

/**
 * A switch for each signal. One that was right in under 80% of its labelled calls is off (see docs/advice.md).
 */
export type Signals = { plan: boolean, tasks_done: boolean, commit: boolean, new_task: boolean, abandoned: boolean, tests_passed: boolean, exploration: boolean, new_area: boolean, repeated_question: boolean, repeated_failure: boolean, repeated_explanation: boolean, rereading: boolean, };

export type Source = "override" | "observed" | "settings" | "default" | "assumed";

export type State = "busy" | "idle" | "waiting" | "ended" | "unknown";

export type Subagent = { id: string, purpose: string, tokens: number, peak: number, compactions: number, last_active: string | null, };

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

export type Validation = { enabled: boolean, severity: Severity, };

export type Verdict = "passed" | "failed" | "unverifiable";

export type Requests = {
  board: () => Board;
  check: () => null;
  flip: (args: { switch: Switch, on: boolean }) => null;
  mute: (args: { id: string, muted: boolean }) => null;
  copy: (args: { text: string }) => null;
  timeline: (args: { session: string }) => Timeline;
  explain: (args: { session: string }) => Explanation;
  set_trigger: (args: { id: string, trigger: number | null }) => null;
  config: () => Config;
  config_file: () => string;
  set_config: (args: { key: string, value: Setting }) => null;
  notify_test: () => null;
  fit_panel: (args: { height: number }) => null;
  close_panel: () => null;
  press_popout: (args: { check: boolean }) => boolean;
  open: (args: { route: Route }) => null;
  destination: () => Route;
};
