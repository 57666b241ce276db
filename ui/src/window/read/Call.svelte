<script lang="ts">
  import type { Passage, ToolCall } from "../../ipc";
  import { call } from "../../lib/app.svelte";
  import Copy from "../../lib/Copy.svelte";
  import Text from "../Text.svelte";
  import { showBestMark } from "./marks";
  import { ORIGINS } from "./origins";
  import { opened } from "./search";

  const { session, made, chosen }: { session: string; made: ToolCall; chosen: boolean } = $props();

  let open = $derived(chosen);

  /** Its input and its output, uncut. They are read only when it is unfolded. */
  async function read(): Promise<Passage[]> {
    const lines = [made.line, made.result_line].filter((line, at, all) => all.indexOf(line) === at);
    const entries = await Promise.all(lines.map((line) => (line === null ? [] : call("entry", { session, line }))));
    return entries.flat().filter(({ origin }) => origin === "command" || origin === "tool");
  }
</script>

<li class={{ chosen }}>
  <button class="link spread" aria-expanded={open} onclick={() => (open = !open)}>
    <small class={["whole", { critical: made.failed }]}><b>{made.tool}</b>{made.failed ? " failed" : ""}</small>
    <code class="cut grow dim">{made.subject}</code>
  </button>
  {#if open}
    <div class="stack">
      {#await read() then passages}
        <div class="stack" {@attach (loaded) => void (chosen && showBestMark(loaded))}>
          {#each passages as { origin, text }, index (index)}
            <Text label={ORIGINS[origin]} text={text || "(empty)"} terms={chosen ? opened.terms : []} />
            <small><Copy label="Copy the {origin === 'tool' ? 'result' : 'input'}" look="link blue" {text} /></small>
          {/each}
        </div>
      {:catch error}
        <p class="critical wrap">{error}</p>
      {/await}
    </div>
  {/if}
</li>

<style>
  li {
    padding: 2px 6px;
    border: 1px solid transparent;
    border-radius: 8px;
  }
  .chosen {
    border-color: var(--blue);
  }
  button {
    width: 100%;
  }
  .stack {
    margin: 4px 0;
  }
</style>
