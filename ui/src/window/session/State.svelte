<script lang="ts">
  import type { Finding, Kind, Row } from "../../ipc";
  import { call, live } from "../../lib/app.svelte";
  import Copy from "../../lib/Copy.svelte";
  import { counted } from "../../lib/words";
  import Answer from "../Answer.svelte";
  import Fold from "../Fold.svelte";
  import PinForm from "../pins/PinForm.svelte";
  import { change, Query } from "../query.svelte";
  import Conversation from "./Conversation.svelte";
  import Items from "./Items.svelte";
  import { KINDS } from "./kinds";

  /** `progress` changes whenever the session moves on. `text` is the pin being typed. */
  let { row, progress, text = $bindable() }: { row: Row; progress: string; text: string } = $props();

  const session = $derived(row.transcript);
  const ledger = new Query(
    () => call("state", { session }),
    () => progress,
  );
  let kind = $state<Kind>("rule");
  let saved = $state<string>();

  const time = ({ at }: Finding): number => (at ? Date.parse(at) : 0);
  const latestFirst = (one: Finding, other: Finding): number => time(other) - time(one);
  const pin = (text: string): Promise<boolean> => change("pin_text", { session, text, kind });
</script>

<PinForm {pin} placeholder="Something that the agent must not forget" bind:text>
  <select aria-label="Kind" bind:value={kind}>
    {#each Object.entries(KINDS) as [value, label] (value)}<option {value}>{label}</option>{/each}
  </select>
</PinForm>

<Answer query={ledger}>
  {#snippet children({ items: all, conversation })}
    {const pins = $derived(all.filter((item) => item.pinned).sort(latestFirst))}
    {const facts = $derived(all.filter((item) => item.speaker === "agent" && !item.pinned))}
    {#if all.length || conversation.length}
      <Items {row} items={pins} />
      <h2 class="heading">What you have said, which the agent gets back after a compaction, with its own work</h2>
      <Conversation {row} turns={conversation} items={all} />
      {#if facts.length}
        <Fold title="From the agent's work" note={counted(facts.length, "item")}><Items {row} items={facts} /></Fold>
      {/if}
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
      <p class="empty">Nothing yet. What you say to the agent gathers here.</p>
    {/if}
  {/snippet}
</Answer>

<style>
  .handoff {
    margin: 6px 0;
  }
</style>
