<script lang="ts">
  import { onMount, tick, untrack } from "svelte";
  import type { Anchor, ConversationPage } from "../../ipc";
  import { call, live } from "../../lib/app.svelte";
  import { clock, dotted, shortTokens } from "../../lib/words";
  import Forget from "../session/Forget.svelte";
  import Calls from "./Calls.svelte";
  import { showBestMark } from "./marks";
  import Speech from "./Speech.svelte";

  const { id: session, line, onback }: { id: string; line?: number; onback: () => void } = $props();

  /** The most rows that are drawn at once. Scrolling fetches a page at one end and drops rows at the other. */
  const HELD = 180;
  /** In pixels. */
  const NEAR_AN_END = 900;
  /** A reader who is this many pixels from the end, or fewer, is kept there as the session grows. */
  const AT_THE_END = 40;
  const CAUSES = { auto: "Compacted automatically", manual: "Compacted on request", unknown: "Compacted" };

  let held = $state.raw<ConversationPage>();
  let name = $state<string | null>();
  let saved = $state<string>();
  /** The hit that was opened is in a turn that the user went back on. */
  let rewound = $state(false);
  let scroller: HTMLElement;
  /** The fetch that is under way. */
  let busy: Promise<boolean> | undefined;

  const listed = $derived(live.viewModel?.rows.find((row) => row.id === session));
  const rowAt = (index: number): HTMLElement | null => scroller.querySelector(`[data-row="${index}"]`);

  /** One at a time. False if it failed. */
  async function fetching(work: () => Promise<void>): Promise<boolean> {
    while (busy) await busy;
    return (busy = live.attempt(work).finally(() => (busy = undefined)));
  }

  async function jump(anchor: Anchor): Promise<void> {
    const done = await fetching(async () => {
      const page = (held = await call("conversation", { session, anchor }));
      rewound = page.rewound;
      await tick();
      if (anchor === "end") return scroller.scrollTo(0, scroller.scrollHeight);
      if (!("around" in anchor)) return scroller.scrollTo(0, 0);
      const before = page.rows.map((row) => row.line <= anchor.around).lastIndexOf(true);
      const exact = page.rows.findIndex((row) => row.line === anchor.around);
      rowAt(page.first + (exact < 0 ? before : exact))?.scrollIntoView();
      scroller.scrollBy(0, -100);
      const chosen = scroller.querySelector(".chosen");
      if (chosen && anchor.around === line && !showBestMark(chosen)) chosen.scrollIntoView({ block: "nearest" });
    });
    if (done) await extend();
  }

  async function extend(): Promise<void> {
    const old = held;
    if (!old || busy) return;
    const end = old.first + old.rows.length;
    const up = scroller.scrollTop < NEAR_AN_END && old.first > 0;
    const down = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_AN_END && end < old.total;
    if (!up && !down) return;
    await fetching(async () => {
      const page = await call("conversation", { session, anchor: up ? { before: old.first } : { from: end } });
      const rows = up ? [...page.rows, ...old.rows].slice(0, HELD) : [...old.rows, ...page.rows].slice(-HELD);
      // WebKit does not keep the reader's place when rows come or go above it.
      const steady = rowAt(up ? old.first : end - 1);
      const top = steady?.getBoundingClientRect().top ?? 0;
      held = { ...page, rows, first: up ? page.first : end + page.rows.length - rows.length };
      await tick();
      scroller.scrollBy(0, (steady?.getBoundingClientRect().top ?? 0) - top);
    });
  }

  /** Takes in what a live session has added. Its last row is read again, since a row of calls grows. */
  async function follow(): Promise<void> {
    await fetching(async () => {
      const old = held;
      if (!old) return;
      const last = Math.max(old.first + old.rows.length - 1, 0);
      const page = await call("conversation", { session, anchor: { from: last } });
      const atTheEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight <= AT_THE_END;
      const wasRewound = page.total < old.total;
      if (wasRewound || (atTheEnd && page.first + page.rows.length < page.total)) {
        held = await call("conversation", { session, anchor: "end" });
      } else if (old.first + old.rows.length < old.total) {
        held = { ...old, total: page.total, compactions: page.compactions };
        return;
      } else {
        const all = [...old.rows.slice(0, last - old.first), ...page.rows];
        const rows = atTheEnd ? all.slice(-HELD) : all;
        held = { ...page, rows, first: old.first + all.length - rows.length };
      }
      await tick();
      if (atTheEnd || wasRewound) scroller.scrollTo(0, scroller.scrollHeight);
    });
  }

  const progress = $derived(listed && [listed.last_active, listed.messages, listed.compactions].join());
  $effect(() => {
    if (progress) untrack(() => void (held && follow()));
  });

  function onchange({ currentTarget: select }: { currentTarget: HTMLSelectElement }): void {
    const place = select.value;
    select.value = "";
    void jump(place === "end" ? "end" : place === "start" ? { from: 0 } : { around: Number(place) });
  }

  onMount(() => {
    void jump(line === undefined ? "end" : { around: line }).then(async () => {
      if (!listed) name = await call("conversation_name", { session }).catch(() => null);
    });
    return () => void call("close_conversation");
  });
</script>

<header>
  <div class="spread middle">
    <button class="button" onclick={onback}>Back</button>
    <h1 class="cut grow"><bdi>{listed?.name ?? name ?? "Conversation"}</bdi></h1>
    <select aria-label="Go to" {onchange}>
      <option value="" selected disabled>Go to</option>
      <option value="start">The start</option>
      {#each held?.compactions ?? [] as at, index (index)}<option value={at}>Compaction {index + 1}</option>{/each}
      <option value="end">The end</option>
    </select>
    <button
      class="button"
      hidden={Boolean(listed?.host)}
      onclick={() => live.attempt(async () => (saved = await call("export_conversation", { session })))}
    >
      Export Markdown
    </button>
    <Forget id={session} onforgotten={onback} />
  </div>
  {#if held?.from_archive}
    <p class="dim wrap">
      The transcript has gone. This is from the archive, which has no file contents and only the ends of outputs.
    </p>
  {/if}
  {#if rewound}
    <p class="warning wrap" role="status">
      That hit is in a turn that you later rewound. The conversation is shown where it went on.
    </p>
  {/if}
  <small class="dim wrap" role="status">{saved && `Saved to ${saved}`}</small>
</header>
<!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
<section class="view" aria-label="Conversation" tabindex="0" bind:this={scroller} onscroll={extend}>
  {#if held}
    {const { first, rows, cut_at } = $derived(held)}
    {#each rows as row, index (first + index)}
      <div data-row={first + index}>
        {#if row.kind === "speech"}
          <Speech {session} passage={row} cutAt={cut_at} chosen={row.line === line} />
        {:else if row.kind === "calls"}
          <Calls {session} calls={row.calls} chosen={line} />
        {:else}
          <h2 class="boundary">
            {dotted(CAUSES[row.cause], row.pre_tokens !== null && shortTokens(row.pre_tokens), row.at && clock(row.at))}
          </h2>
        {/if}
      </div>
    {:else}
      <p class="empty">Nothing has been said yet.</p>
    {/each}
  {:else if !live.error}
    <p class="empty" role="status">Reading…</p>
  {/if}
</section>

<style>
  header {
    padding: 14px var(--inset) 12px;
    border-bottom: 1px solid var(--line);
  }
  header div {
    flex-wrap: wrap;
  }
  header p {
    margin-top: 8px;
  }
  h1 {
    flex-basis: 260px;
  }
  section {
    padding-top: 8px;
    outline-offset: -2px;
    overflow-anchor: none;
  }
  [data-row] {
    max-width: 760px;
    margin: auto;
    padding: 5px 0;
  }
  .boundary {
    display: flex;
    align-items: center;
    gap: 12px;
    margin: 10px 0 2px;
    color: var(--warning);
    font-size: 12px;
  }
  .boundary::before,
  .boundary::after {
    flex: 1;
    border-top: 1px solid var(--warning-fill);
    content: "";
  }
</style>
