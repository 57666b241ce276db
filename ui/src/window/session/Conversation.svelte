<script lang="ts">
  import type { Finding, Row, Turn } from "../../ipc";
  import Coded from "../../lib/Coded.svelte";
  import { clock, counted, dotted } from "../../lib/words";
  import Items from "./Items.svelte";
  import { alarms } from "./kinds";

  const PAGE = 20;
  /** The record's headings speak to the agent. These turn them to the user. */
  const SPEAKERS = [
    [/^User was asked (.*) Answer$/s, "Your answer to $1"],
    [/^User, while you/, "You, while it"],
    [/^User approved your/, "You approved the"],
    [/^User ran in their/, "You ran in your"],
    [/^User/, "You"],
  ] as const;

  /** The record. A sentence that is an item can be pressed, to pin or dismiss it. */
  type Props = { row: Row; turns: Turn[]; items: Finding[]; audited?: boolean };
  const { row, turns, items, audited = false }: Props = $props();

  const byId = $derived(new Map(items.map((item) => [item.id, item])));
  let more = $state(0);
  const hidden = $derived(Math.max(0, turns.length - PAGE - more));
  let picked = $state<{ turn: number; id: string }>();

  const speaker = (turn: Turn): string =>
    SPEAKERS.reduce((words, [theirs, ours]) => words.replace(theirs, ours), turn.heading);
  const ending = (reply: string): string => (reply.length > 320 ? `…${reply.slice(-300).replace(/^\S*/, "")}` : reply);
  const pick = (turn: number, id: string) =>
    (picked = picked?.turn === turn && picked.id === id ? undefined : { turn, id });
</script>

{#if hidden}
  <button class="link blue" onclick={() => (more += 5 * PAGE)}>{counted(hidden, "earlier message")}…</button>
{/if}
<ol aria-label="The record">
  {#each turns.slice(hidden) as turn, place (hidden + place)}
    {const index = $derived(hidden + place)}
    {const chosen = $derived(picked?.turn === index ? byId.get(picked.id) : undefined)}
    <li>
      <small class="dim wrap">
        <Coded text={dotted(speaker(turn), turn.at && clock(turn.at))} />
      </small>
      {#if turn.pieces.length}
        <p class="said" dir="auto">
          {#each turn.pieces as [text, id], at (at)}
            {const item = $derived(id ? byId.get(id) : undefined)}
            {#if item}<span
                role="button"
                tabindex="0"
                aria-expanded={chosen === item}
                class={{ flagged: audited && alarms(item), dismissed: item.dismissed, pinned: item.pinned }}
                onclick={() => pick(index, item.id)}
                onkeydown={(event) => event.key === "Enter" && pick(index, item.id)}
              >
                {text}
              </span>{:else}{text}{/if}
          {/each}
        </p>
      {/if}
      {#if chosen}<Items {row} items={[chosen]} {audited} />{/if}
      {#if turn.reply}<p class="reply dim">Agent: <bdi><Coded text={ending(turn.reply)} /></bdi></p>{/if}
    </li>
  {/each}
</ol>

<style>
  ol {
    padding: 0;
    list-style: none;
  }
  li {
    padding: 7px 0;
  }
  .said {
    width: fit-content;
    max-width: 100%;
    margin-top: 2px;
    padding: 7px 11px;
    border-radius: 10px;
    background: var(--soft);
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  [role="button"] {
    border-radius: 3px;
    cursor: pointer;
  }
  [role="button"]:hover,
  [aria-expanded="true"] {
    background: var(--line);
  }
  .flagged {
    font-weight: 600;
    text-decoration: underline 2px var(--warning-fill);
    text-underline-offset: 3px;
  }
  .pinned:not(.flagged) {
    text-decoration: underline 2px var(--blue);
    text-underline-offset: 3px;
  }
  .dismissed {
    color: var(--dim);
    text-decoration: line-through;
  }
  .reply {
    margin: 6px 0 0 11px;
    padding-left: 10px;
    border-left: 2px solid var(--line);
    font-size: 12px;
    overflow-wrap: anywhere;
  }
</style>
