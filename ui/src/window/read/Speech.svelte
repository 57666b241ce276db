<script lang="ts">
  import type { Passage } from "../../ipc";
  import { call, live } from "../../lib/app.svelte";
  import { clock, dotted } from "../../lib/words";
  import { ORIGINS } from "./origins";
  import Prose from "./Prose.svelte";

  /** A text of `cutAt` characters was cut. The `chosen` one is what a search found, and comes whole. */
  type Props = { session: string; passage: Passage; cutAt: number; chosen: boolean };
  const { session, passage, cutAt, chosen }: Props = $props();

  let whole = $state<string>();
  const text = $derived(whole ?? passage.text);
  const cut = $derived(whole === undefined && passage.text.endsWith("…") && passage.text.length > cutAt / 2);

  function readWhole(): Promise<boolean> {
    return live.attempt(async () => {
      const all = await call("entry", { session, line: passage.line });
      whole = all.find(({ text }) => text.startsWith(passage.text.slice(0, -1)))?.text ?? passage.text;
    });
  }

  $effect(() => {
    if (chosen && cut) void readWhole();
  });
</script>

<div class={["speech", passage.origin, { chosen }]}>
  <small class="dim wrap">
    <b>{ORIGINS[passage.origin]}</b> · {dotted(passage.about, passage.at && clock(passage.at), `line ${passage.line}`)}
  </small>
  <div class="words wrap">
    {#if passage.origin === "user"}{text}{:else}<Prose {text} />{/if}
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
  .words {
    line-height: 1.5;
    white-space: pre-wrap;
    unicode-bidi: plaintext;
    cursor: auto;
  }
</style>
