// The parts of Claude Code's module interface, and of Freeboard's answers, that the module uses.

export type Session = { session_id: string; transcript_path: string; cwd: string };

export type Answer = {
  systemMessage?: string;
  hookSpecificOutput?: { additionalContext?: string };
  /** The output of a slash command. */
  reason?: string;
  /** Compact now, with these instructions. */
  compact?: string;
  /** Report again when this file changes, or at this time. */
  watch?: string;
  wake_at?: number;
};

export type Engine = {
  clock: { every(ms: number, call: () => void): unknown };
  command: { run(command: { command: string; args: string }): Promise<object> };
  fs: { stat(path: string): Promise<{ mtimeMs: number }> };
  process: { run(argv: string[], init: { stdin: string }): Promise<{ stdout: string }> };
  prompt: { read(): Promise<{ text: string }> };
  session: {
    compact(options: { instructions: string }): Promise<object>;
    info(): Promise<{ state?: { status: string } }>;
    usage(options: { breakdown: "summary" }): Promise<{ context: { breakdown?: object }; promptCache?: object }>;
  };
  ui: { log(text: string): void };
};

/** Each event's input and result. */
type Events = {
  "session.start": [{ isInteractive: boolean }, unknown];
  "classic.SessionStart": [Session & { source: string; agent_id?: string }, { additionalContext?: string[] }];
  "classic.Stop": [Session, unknown];
  "turn.start": [{ agentId?: string }, unknown];
  "turn.complete": [{ agentId?: string; reason: string }, unknown];
  "command.run": [{ command: string; args: string; origin: { kind: string } }, { text?: string; context?: string[] }];
};

export type On = <Name extends keyof Events>(
  event: Name,
  hook: (
    $: Engine,
    e: Events[Name][0],
    next: (e: Events[Name][0]) => Promise<Events[Name][1]>,
  ) => Promise<Events[Name][1]>,
) => void;
