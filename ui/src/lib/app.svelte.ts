/** The pages' one way to the app. */

import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import type { Copied, Requests, Row, ViewModel } from "../ipc";

export function call<Name extends keyof Requests>(
  name: Name,
  ...[args]: Parameters<Requests[Name]>
): Promise<ReturnType<Requests[Name]>> {
  return invoke("call", { request: { name, args: args ?? {} } });
}

/** The app's latest view model, and a clock for "4 min ago". */
class Live {
  viewModel = $state.raw<ViewModel>();
  now = $state(Date.now());
  /** Why the last action failed. */
  error = $state<string>();
  /** The line that this page last put on the clipboard to be pasted into a session. */
  copied = $state.raw<Copied>();

  constructor() {
    void listen<ViewModel>("view_model", (event) => this.take(event.payload));
    void this.attempt(async () => this.take(await call("view_model")));
    // Anything may have been copied while the user was elsewhere.
    for (const event of ["focus", "copy", "cut"]) addEventListener(event, () => (this.copied = undefined));
    setInterval(() => (this.now = Date.now()), 20_000);
  }

  private take(viewModel: ViewModel): void {
    if (this.viewModel && this.viewModel.revision > viewModel.revision) return;
    this.viewModel = viewModel;
    this.now = Date.now();
  }

  /** What is on the clipboard for this session, until the session compacts. */
  copiedFor(row: Row): Copied | undefined {
    const session = this.copied?.ready.session;
    return session?.transcript === row.transcript && session.compactions === row.compactions ? this.copied : undefined;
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
