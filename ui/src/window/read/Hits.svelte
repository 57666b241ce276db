<script lang="ts">
  import type { Hit } from "../../ipc";
  import { act } from "../../lib/app.svelte";
  import Copy from "../../lib/Copy.svelte";
  import { clock, dotted } from "../../lib/words";
  import { ORIGINS } from "./origins";

  /** With `named`, each hit says which session it is from. */
  const { hits, terms, named = false }: { hits: Hit[]; terms: string[]; named?: boolean } = $props();

  /** A term comes without its ending, so its mark runs on to the end of the word. */
  const toWordEnd = (term: string): string =>
    term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&") + (/\p{sc=Latin}$/u.test(term) ? "\\p{sc=Latin}*" : "");
  const pattern = $derived(new RegExp(`(${terms.map(toWordEnd).join("|")})`, "iu"));
</script>

<ul class="rows">
  {#each hits as { origin, at, line, text, session, project, title, agent_name, rewound }, index (index)}
    <li class="spread middle">
      <button class="grow wrap" onclick={() => act("open", { route: { view: "read", id: session, line } })}>
        {#if named}<span class="cut name"><b><bdi>{project}</bdi></b> <bdi>{title}</bdi></span>{/if}
        <span class="text" dir="auto">
          {#each text.split(pattern) as piece, at (at)}{#if at % 2}<mark>{piece}</mark>{:else}{piece}{/if}{/each}
        </span>
        <small class="dim">
          {dotted(ORIGINS[origin], at && clock(at), named && agent_name, `line ${line}`, rewound && "later rewound")}
        </small>
      </button>
      <Copy label="Copy" {text} />
    </li>
  {/each}
</ul>

<style>
  .name,
  .text {
    display: block;
  }
  .grow {
    flex: 1;
  }
  .grow:hover small {
    text-decoration: underline;
  }
  mark {
    border-radius: 3px;
    background: color-mix(in srgb, var(--warning-fill) 22%, transparent);
    color: inherit;
    font-weight: 600;
  }
</style>
