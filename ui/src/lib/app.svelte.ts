/** The pages' one way to the app. */

import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import type { Board, Requests } from "../ipc";

export function call<Name extends keyof Requests>(
  name: Name,
  ...[args]: Parameters<Requests[Name]>
): Promise<ReturnType<Requests[Name]>> {
  return invoke("call", { request: { name, args: args ?? {} } });
}

/** The app's latest board, and a clock for "4 min ago". */
class Live {
  board = $state.raw<Board>();
  now = $state(Date.now());
  /** Why the last action failed. */
  error = $state<string>();

  constructor() {
    void listen<Board>("board", (event) => this.take(event.payload));
    void this.attempt(async () => this.take(await call("board")));
    setInterval(() => (this.now = Date.now()), 20_000);
  }

  private take(board: Board): void {
    if (this.board && this.board.revision > board.revision) return;
    this.board = board;
    this.now = Date.now();
  }

  /** Runs an action and shows its failure. True if it succeeded. */
  async attempt(action: () => Promise<unknown>): Promise<boolean> {
    this.error = undefined;
    try {
      await action();
    } catch (error) {
      this.error = String(error);
    }
    return this.error === undefined;
  }
}

export const live = new Live();

export function act<Name extends keyof Requests>(name: Name, ...args: Parameters<Requests[Name]>): Promise<boolean> {
  return live.attempt(() => call(name, ...args));
}
