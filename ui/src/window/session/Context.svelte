<script lang="ts">
  import type { Row, Timeline } from "../../ipc";
  import { call, live } from "../../lib/app.svelte";
  import { ago, counted, dotted, shortTokens } from "../../lib/words";
  import Answer from "../Answer.svelte";
  import { change, Query } from "../query.svelte";

  const { row, timeline }: { row: Row; timeline: Query<Timeline> } = $props();

  const explanation = new Query(
    () => call("explain", { session: row.transcript }),
    () => [row.trigger, row.trigger_source],
  );
  let typed = $state<number | null>(null);

  async function override(trigger: number | null): Promise<void> {
    if (await change("set_trigger", { id: row.id, trigger })) typed = null;
  }

  /** The app says what a trigger may be, but can only be sent a whole number that is not negative. */
  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    void override(Math.min(Math.max(Math.round(typed ?? 0), 0), Number.MAX_SAFE_INTEGER));
  }
</script>

<h2 class="heading first">How the trigger was worked out</h2>
<Answer query={explanation}>
  {#snippet children({ steps, own_trigger })}
    <ol class="wrap">
      {#each steps as step, index (index)}<li>{step}</li>{/each}
    </ol>
    {#if row.state !== "ended" || own_trigger}
      <form class="buttons" novalidate {onsubmit}>
        <label class="dim" for="trigger">Trigger for this session</label>
        <input id="trigger" type="number" step="1000" placeholder={String(row.trigger)} bind:value={typed} />
        <button class="button">Override</button>
        {#if own_trigger}<button class="button" type="button" onclick={() => override(null)}>Undo override</button>{/if}
      </form>
      <p class="dim">This changes only Freeboard’s figure. The agent still compacts where it would.</p>
    {/if}
  {/snippet}
</Answer>

{#if timeline.value}
  {const { fillers, subagents } = $derived(timeline.value)}
  <h2 class="heading">What is filling the context</h2>
  <ul class="rows">
    {#each fillers as { tool, subject, calls, tokens }, index (index)}
      <li class="spread middle">
        <span class="tool cut dim" title={tool}>{tool}</span>
        <code class="cut grow" title={subject}>{subject}</code>
        {#if calls > 1}<small class="whole dim">{counted(calls, "call")}</small>{/if}
        <span class="share"><span style:width="{(100 * tokens) / (fillers[0]?.tokens ?? tokens)}%"></span></span>
        <span class="count">~{shortTokens(tokens)}</span>
      </li>
    {:else}
      <li class="dim">No tool results are in the context.</li>
    {/each}
  </ul>
  <h2 class="heading">Subagents, each with a context of its own</h2>
  <ul class="rows">
    {#each subagents as { id, purpose, tokens, compactions, last_active } (id)}
      <li class="spread">
        <bdi class="cut grow">{purpose || id}</bdi>
        <small class="whole dim">
          {dotted(compactions > 0 && counted(compactions, "compaction"), last_active && ago(last_active, live.now))}
        </small>
        <span class="count">{shortTokens(tokens)}</span>
      </li>
    {:else}
      <li class="dim">This session has started none.</li>
    {/each}
  </ul>
{/if}

<style>
  .first {
    margin-top: 0;
  }
  ol {
    margin: 6px 0 10px;
    padding-left: 18px;
  }
  input {
    width: 110px;
  }
  .tool {
    width: 70px;
  }
  .share {
    width: 110px;
  }
  .share span {
    display: block;
    height: 6px;
    border-radius: 3px;
    background: var(--blue);
  }
  .count {
    width: 46px;
    text-align: right;
  }
</style>
