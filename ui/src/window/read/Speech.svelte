<script lang="ts">
  import { tick } from "svelte";
  import type { Passage } from "../../ipc";
  import { call, live } from "../../lib/app.svelte";
  import Copy from "../../lib/Copy.svelte";
  import { clock, dotted } from "../../lib/words";
  import Marked from "./Marked.svelte";
  import { showBestMark } from "./marks";
  import { ORIGINS } from "./origins";
  import Prose from "./Prose.svelte";
  import { opened } from "./search";

  /** A text of `cutAt` characters was cut. The `chosen` one is what a search found, and comes whole. */
  type Props = { session: string; passage: Passage; cutAt: number; chosen: boolean };
  const { session, passage, cutAt, chosen }: Props = $props();

  let whole = $state<string>();
  const text = $derived(whole ?? passage.text);
  const cut = $derived(whole === undefined && passage.text.endsWith("…") && passage.text.length > cutAt / 2);

  const terms = $derived(chosen ? opened.terms : []);
  const isMarkdown = $derived(passage.origin !== "user" && passage.speaker === null);
  let box: HTMLElement;

  async function wholeText(): Promise<string> {
    if (!cut) return text;
    const all = await call("entry", { session, line: passage.line });
    return all.find(({ text }) => text.startsWith(passage.text.slice(0, -1)))?.text ?? passage.text;
  }

  const readWhole = (): Promise<boolean> => live.attempt(async () => (whole = await wholeText()));

  async function showMatch(): Promise<void> {
    await readWhole();
    await tick();
    showBestMark(box);
  }

  $effect(() => {
    if (chosen && cut) void showMatch();
  });
</script>

<div class={["speech", passage.origin, { chosen }]} bind:this={box}>
  <div class="spread">
    <small class="dim wrap">
      <b>{passage.speaker ?? ORIGINS[passage.origin]}</b> ·
      {dotted(passage.about, passage.at && clock(passage.at), `line ${passage.line}`)}
    </small>
    <small class="copy"><Copy label="Copy" look="link blue" text={wholeText} /></small>
  </div>
  <div class="words wrap">
    {#if isMarkdown}<Prose {text} {terms} />{:else}<Marked {text} {terms} />{/if}
  </div>
  {#if cut}<button class="link blue" onclick={readWhole}>Show the rest</button>{/if}
</div>

<style>
  .speech {
    padding: 4px 12px;
    border: 1px solid transparent;
    border-radius: 8px;
  }
  .user,
  .summary {
    padding-block: 8px;
  }
  .user {
    background: var(--soft);
  }
  .summary {
    border-color: var(--line);
    background: var(--side);
  }
  .chosen {
    border-color: var(--blue);
  }
  .speech:not(:hover, :focus-within, .chosen) .copy {
    opacity: 0;
  }
  .words {
    line-height: 1.5;
    white-space: pre-wrap;
    unicode-bidi: plaintext;
    cursor: auto;
  }
</style>
