<script lang="ts">
  import type { Expiring } from "../../ipc";
  import { act, call, live } from "../../lib/app.svelte";
  import { counted, grouped } from "../../lib/words";
  import Dialog from "../Dialog.svelte";
  import type { Editing, Value } from "./editing.svelte";
  import Setting from "./Setting.svelte";

  const { editing }: { editing: Editing } = $props();

  const field = {
    key: "history.keep_days",
    label: "Keep history for",
    help: "With 0 it is kept for ever.",
    unit: "days",
  };
  let asked = $state.raw<Expiring & { days: number }>();

  /** A shorter time deletes, so it is saved only after the question. */
  async function save(days: Value): Promise<void> {
    const shortens =
      typeof days === "number" &&
      Number.isInteger(days) &&
      days > 0 &&
      days < (Number(editing.saved(field)) || 2 ** 32);
    if (!shortens) return editing.set(field.key, days);
    await live.attempt(async () => {
      await call("update_history");
      asked = { ...(await call("expiring", { days })), days };
    });
  }

  /** An update of the history deletes what has become too old. */
  async function shorten(days: number): Promise<boolean> {
    await editing.set(field.key, days);
    return act("update_history");
  }
</script>

<Setting {editing} {field} {save} />
{#if asked}
  {const { days, compactions, of_compactions, sessions, handoffs, archived } = $derived(asked)}
  <Dialog
    title="Keep history for {counted(days, 'day')}?"
    action={{
      label: compactions || sessions || archived ? "Delete them" : "Save",
      run: () => shorten(days),
    }}
    onclose={() => (asked = undefined)}
  >
    {#if compactions || sessions || archived}
      <p>This deletes, for good:</p>
      <ul>
        {#if compactions}<li>{grouped(compactions)} of {counted(of_compactions, "compaction")} in History</li>{/if}
        {#if archived}<li>{counted(archived, "conversation")} in the archive</li>{/if}
        {#if sessions}
          <li>the saved files of {counted(sessions, "session")}, with {counted(handoffs, "handoff")}</li>
        {/if}
      </ul>
    {:else}
      <p>Nothing is that old yet.</p>
    {/if}
    <p class="dim">
      From now on, archived conversations, compactions, saved records and handoffs go as they reach that age.
      Transcripts and pins stay.
    </p>
  </Dialog>
{/if}

<style>
  ul {
    padding-inline-start: 20px;
    list-style: disc;
  }
</style>
