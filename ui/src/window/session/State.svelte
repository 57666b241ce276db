<script lang="ts">
  import type { Kind, Row } from "../../ipc";
  import { call, live } from "../../lib/app.svelte";
  import Copy from "../../lib/Copy.svelte";
  import Answer from "../Answer.svelte";
  import Fold from "../Fold.svelte";
  import { change, Query } from "../query.svelte";
  import Items from "./Items.svelte";
  import { byKind, census, KINDS } from "./kinds";

  /** `progress` changes whenever the session moves on. */
  const { row, progress }: { row: Row; progress: string } = $props();

  const session = $derived(row.transcript);
  const ledger = new Query(
    () => call("state", { session }),
    () => progress,
  );
  let text = $state("");
  let kind = $state<Kind>("rule");
  let saved = $state<string>();

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (await change("pin_text", { session, text, kind })) text = "";
  }
</script>

<form class="buttons" {onsubmit}>
  <select aria-label="Kind" bind:value={kind}>
    {#each Object.entries(KINDS) as [value, label] (value)}<option {value}>{label}</option>{/each}
  </select>
  <input
    class="grow"
    dir="auto"
    required
    aria-label="New item"
    placeholder="Something that must survive every compaction"
    bind:value={text}
  />
  <button class="button">Pin it</button>
</form>

<Answer query={ledger}>
  {#snippet children({ items: all })}
    {const items = $derived(byKind(all).flatMap(([kind, members]) => (kind === "file" ? [] : members)))}
    {const files = $derived(all.filter((item) => item.kind === "file"))}
    {#if all.length}
      <Items {row} {items} />
      {#if files.length}<Fold title="Files" note={census(files)}><Items {row} items={files} /></Fold>{/if}
      <h2 class="heading">Handoff for the next session</h2>
      <div class="buttons handoff">
        <Copy label="Copy the handoff" text={() => call("handoff", { session })} />
        <button
          class="button"
          onclick={() => live.attempt(async () => (saved = await call("save_handoff", { session })))}
        >
          Save the handoff
        </button>
        <small class="dim wrap" role="status">{saved && `Saved to ${saved}`}</small>
      </div>
    {:else}
      <p class="empty">Nothing yet. The objective, your rules, decisions and open tasks gather here as work goes on.</p>
    {/if}
  {/snippet}
</Answer>

<style>
  .handoff,
  form {
    margin: 6px 0;
  }
</style>
