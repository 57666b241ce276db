<script lang="ts">
  import { call, live } from "../../lib/app.svelte";
  import Answer from "../Answer.svelte";
  import { Query } from "../query.svelte";
  import Session from "../session/Session.svelte";

  const { id, line, onback }: { id: string; line: number; onback: () => void } = $props();

  const past = new Query(() => call("past_session", { past: id }));
  const listed = $derived(live.viewModel?.rows.find((row) => row.id === id));
</script>

<p class="back"><button class="link blue" onclick={onback}>Back to History</button></p>
<Answer query={past}>
  {#snippet children(row)}
    {#if row}
      <Session row={listed ?? row} compaction={line} />
    {:else}
      <div class="view">
        <h1>Its transcript has gone</h1>
        <p class="dim">The agent has deleted it, or its folder cannot be reached. Only its row in History is left.</p>
      </div>
    {/if}
  {/snippet}
</Answer>

<style>
  .back {
    padding: 8px var(--inset);
    border-bottom: 1px solid var(--line);
    font-size: 12px;
  }
</style>
