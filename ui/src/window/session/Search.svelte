<script lang="ts">
  import type { RecallOrigin, Row } from "../../ipc";
  import { call } from "../../lib/app.svelte";
  import Copy from "../../lib/Copy.svelte";
  import { clock, counted, dotted } from "../../lib/words";
  import Answer from "../Answer.svelte";
  import { Query } from "../query.svelte";

  const { row }: { row: Row } = $props();

  const ORIGINS: Record<RecallOrigin, string> = {
    user: "You",
    agent: "Agent",
    command: "Command",
    tool: "Tool result",
    summary: "Summary",
  };
  let typed = $state("");
  const query = $derived(typed.trim());
  const found = new Query(
    async () => ({ query, excerpts: query ? (await call("recall", { session: row.transcript, query })).excerpts : [] }),
    () => [query, row.compactions],
  );

  /** The text cut so that every second piece is one of the words searched for. */
  function pieces(text: string, query: string): string[] {
    const words = query.match(/[\p{L}\p{N}_]+/gu);
    return words ? text.split(new RegExp(`(${words.join("|")})`, "iu")) : [text];
  }
</script>

{#if row.compactions}
  <input
    type="search"
    dir="auto"
    aria-label="Words to find"
    placeholder="A name, an error, a phrase"
    bind:value={typed}
  />
  <Answer query={found}>
    {#snippet children({ query, excerpts })}
      <p class={excerpts.length ? "unseen" : "empty wrap"} role="status">
        {#if excerpts.length}{counted(excerpts.length, "result")}
        {:else if query}No removed message has “{query}”.
        {:else}Find what was said before a compaction, which the agent no longer has.{/if}
      </p>
      <ul class="rows">
        {#each excerpts as { origin, at, line, text }, index (index)}
          <li class="spread middle">
            <div class="wrap">
              <p dir="auto">
                {#each pieces(text, query) as piece, at (at)}{#if at % 2}<mark>{piece}</mark>{:else}{piece}{/if}{/each}
              </p>
              <small class="dim">{dotted(ORIGINS[origin], at && clock(at), `line ${line}`)}</small>
            </div>
            <Copy label="Copy" {text} />
          </li>
        {/each}
      </ul>
    {/snippet}
  </Answer>
{:else}
  <p class="empty">Nothing has been removed: this session has not been compacted.</p>
{/if}

<style>
  input {
    width: 100%;
    margin-bottom: 4px;
  }
  mark {
    border-radius: 3px;
    background: var(--soft);
    color: inherit;
    font-weight: 600;
  }
</style>
