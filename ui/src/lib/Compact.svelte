<script lang="ts">
  import type { Row } from "../ipc";
  import { act, call, live } from "./app.svelte";

  const { row, primary = true }: { row: Row; primary?: boolean } = $props();

  let asking = $state(false);

  async function compact(): Promise<void> {
    if (asking) return;
    asking = true;
    await live.attempt(async () => {
      const copied = await call("compact", { session: row.transcript });
      if (copied) live.copied = copied;
    });
    asking = false;
  }

  async function compactInstantly(): Promise<void> {
    if (asking) return;
    asking = true;
    await act("compact_instantly", { session: row.transcript });
    asking = false;
  }
</script>

{#if row.compaction === "queued"}
  <button class="button" onclick={() => act("cancel_compact", { session: row.transcript })}>Cancel</button>
{:else if row.compaction !== "running" && row.compaction !== "done"}
  <span class="choices">
    {#if row.can_compact_instantly}
      <button
        class="button"
        title="Compact with no summary: the record and the latest turns take the context’s place"
        aria-disabled={asking}
        onclick={compactInstantly}
      >
        Instant
      </button>
    {/if}
    <button class={["button", { primary }]} aria-disabled={asking} onclick={compact}>
      {row.can_compact ? "Compact" : `Copy ${row.compact_command}`}
    </button>
  </span>
{/if}

<style>
  .choices {
    display: inline-flex;
    flex: none;
    gap: 6px;
  }
  button {
    position: relative;
  }
</style>
