<script lang="ts">
  import type { Hit } from "../../ipc";
  import { act, call } from "../../lib/app.svelte";
  import Copy from "../../lib/Copy.svelte";
  import { clock, dotted } from "../../lib/words";
  import Marked from "./Marked.svelte";
  import { ORIGINS } from "./origins";
  import { opened } from "./search";

  /** With `named`, each hit says which session it is from. */
  const { hits, terms, named = false }: { hits: Hit[]; terms: string[]; named?: boolean } = $props();

  function open({ session, line }: Hit): void {
    opened.terms = terms;
    void act("open", { route: { view: "read", id: session, line } });
  }

  /** The entry that a hit is a part of. */
  async function whole({ session, line, origin }: Hit): Promise<string> {
    const passages = await call("entry", { session, line });
    return passages
      .filter((passage) => passage.origin === origin)
      .map(({ text }) => text)
      .join("\n\n");
  }
</script>

<ul class="rows">
  {#each hits as hit, index (index)}
    <li class="spread middle">
      <button class="grow wrap" onclick={() => open(hit)}>
        {#if named}<span class="cut name"><b><bdi>{hit.project}</bdi></b> <bdi>{hit.title}</bdi></span>{/if}
        <span class="text" dir="auto"><Marked text={hit.text} {terms} /></span>
        {#if hit.answer}
          <span class="answer dim" dir="auto">
            <span class="unseen">Its turn ended:</span>
            <Marked text={hit.answer.text} {terms} />
          </span>
        {/if}
        <small class="dim">
          {dotted(
            hit.speaker ?? ORIGINS[hit.origin],
            hit.at && clock(hit.at),
            named && hit.agent_name,
            `line ${hit.line}`,
            hit.rewound && "later rewound",
            hit.from_archive && "from the archive",
          )}
        </small>
      </button>
      <span class="actions">
        <Copy label="Copy" text={() => whole(hit)} />
        {#if named && hit.resume}<small>
            <Copy label="Copy resume command" look="link blue" text={hit.resume} />
          </small>{/if}
      </span>
    </li>
  {/each}
</ul>

<style>
  .name,
  .text {
    display: block;
  }
  .answer {
    display: block;
    margin: 3px 0;
    padding-inline-start: 8px;
    border-inline-start: 2px solid var(--line);
  }
  .grow {
    flex: 1;
  }
  .grow:hover small {
    text-decoration: underline;
  }
  .actions {
    display: grid;
    flex: none;
    justify-items: end;
    gap: 4px;
  }
</style>
