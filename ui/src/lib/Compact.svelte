<script lang="ts">
  import type { Row } from "../ipc";
  import { act, call, live } from "./app.svelte";

  const { row, primary = true }: { row: Row; primary?: boolean } = $props();

  let asking = $state(false);

  async function compact(): Promise<void> {
    asking = true;
    await live.attempt(async () => {
      const copied = await call("compact", { session: row.transcript });
      if (copied) live.copied = copied;
    });
    asking = false;
  }
</script>

{#if row.compaction === "queued"}
  <button class="button" onclick={() => act("cancel_compact", { session: row.transcript })}>Cancel</button>
{:else if row.compaction !== "running" && row.compaction !== "done"}
  <button class={["button", { primary }]} disabled={asking} onclick={compact}>
    {row.can_compact ? "Compact" : `Copy ${row.compact_command}`}
  </button>
{/if}

<style>
  button {
    position: relative;
  }
</style>
