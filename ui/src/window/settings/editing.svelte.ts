import { call, live } from "../../lib/app.svelte";
import { Query } from "../query.svelte";
import { type Field, PAIRS } from "./fields";

export type Value = boolean | number | string | null;

/** The saved settings, and the one change to them that was last refused. */
export class Editing {
  readonly config = new Query(() => call("config"));
  private refused = $state.raw<{ key: string; value: Value; why: string; among: string }>();

  saved({ key }: Field): Value {
    return key.split(".").reduce<unknown>((table, name) => Object(table)[name], this.config.value) as Value;
  }

  /** A refusal is forgotten once the settings, or the mistakes in their file, have changed. */
  error({ key }: Field): string | undefined {
    return this.refused?.key === key && this.refused.among === this.circumstances() ? this.refused.why : undefined;
  }

  /** Forgets a field's refusal, because the user is typing another value. */
  retype({ key }: Field): void {
    if (this.refused?.key === key) this.refused = undefined;
  }

  refuse(key: string, value: Value, why: string): void {
    this.refused = { key, value, why, among: this.circumstances() };
  }

  /** A value that its partner stood in the way of is tried again when the partner is given a value, not when it is reset. */
  async set(key: string, value: Value): Promise<void> {
    const waiting = value !== null && this.refused?.among === this.circumstances() ? this.refused : undefined;
    try {
      this.config.value = await call("set_config", { key, value });
      this.refused = undefined;
    } catch (error) {
      return this.refuse(
        key,
        value,
        `${value === null ? "The default" : JSON.stringify(value)} was not saved: ${String(error)}.`,
      );
    }
    const isPartner = (other: string) =>
      other !== key && PAIRS.some((pair) => pair.includes(key) && pair.includes(other));
    if (waiting && waiting.value !== null && isPartner(waiting.key)) await this.set(waiting.key, waiting.value);
  }

  /** All that a refusal can depend on, as one text to compare. */
  circumstances(): string {
    const mistakes = live.viewModel?.problems.filter((problem) => problem.kind === "config");
    return JSON.stringify([this.config.value, mistakes]);
  }
}
