import { untrack } from "svelte";
import type { Requests } from "../ipc";
import { act } from "../lib/app.svelte";

/** Counts the changes made from this window. Every query asks again after one. */
export const changes = $state({ made: 0 });

/**
 * An answer from the app, asked for again whenever `depends` reads differently. The old answer stays until the new one
 * comes, and one request runs at a time, so a busy session cannot pile them up.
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
    const key = $derived(JSON.stringify([depends(), changes.made]));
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
  changes.made += 1;
  return succeeded;
}
