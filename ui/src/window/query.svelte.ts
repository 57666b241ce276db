import { untrack } from "svelte";
import type { Requests } from "../ipc";
import { act, call, live } from "../lib/app.svelte";

/**
 * An answer from the app, asked for again after each of its checks and whenever `depends` reads differently. The app
 * checks after any change to its store, its settings or the hooks, whoever made it, so no view goes stale. The old
 * answer stays until the new one comes, and one request runs at a time, so a busy session cannot pile them up.
 */
export class Query<T> {
  value = $state.raw<T>();
  error = $state<string>();
  private running = false;
  private outdated = false;

  constructor(
    private readonly ask: () => Promise<T>,
    depends: () => unknown = () => null,
  ) {
    const key = $derived(JSON.stringify([depends(), live.viewModel?.checked_at]));
    $effect(() => {
      if (key) untrack(() => void this.refresh());
    });
    $effect(() => () => (this.outdated = false));
  }

  async refresh(): Promise<void> {
    this.outdated = true;
    if (this.running) return;
    this.running = true;
    while (this.outdated) {
      this.outdated = false;
      try {
        [this.value, this.error] = [await this.ask(), undefined];
      } catch (error) {
        this.error = String(error);
      }
    }
    this.running = false;
  }
}

/** Makes a change, then has every view show its effect. True if it succeeded. */
export async function change<Name extends keyof Requests>(
  name: Name,
  ...args: Parameters<Requests[Name]>
): Promise<boolean> {
  const succeeded = await act(name, ...args);
  void call("check");
  return succeeded;
}
