<script lang="ts">
  import { act, call, live } from "../lib/app.svelte";
  import Failure from "../lib/Failure.svelte";
  import Icon from "../lib/Icon.svelte";
  import { step } from "../lib/keys";
  import NoSessions from "../lib/NoSessions.svelte";
  import Problems from "../lib/Problems.svelte";
  import { ago } from "../lib/words";
  import Away from "./Away.svelte";
  import SessionRow from "./SessionRow.svelte";

  /** More rows than fill the panel; the rest follow once it is on screen. */
  const FIRST_ROWS = 8;

  const viewModel = $derived(live.viewModel);
  const going = $derived(viewModel?.rows.filter((row) => row.state !== "ended") ?? []);
  const ended = $derived(viewModel?.rows.filter((row) => row.state === "ended") ?? []);
  let unfolded = $state(false);
  let shown = $state(false);

  $effect(() => {
    if (shown) void call("check");
  });

  /** Keeps the window as tall as its content. A hidden window reports no resize, so the first call is made here. */
  function fit(content: HTMLElement): () => void {
    let told = 0;
    const tell = async (): Promise<void> => {
      const frame = document.body.offsetHeight - (content.parentElement?.offsetHeight ?? 0);
      const height = frame + content.offsetHeight;
      if (height === told) return;
      told = height;
      await call("fit_panel", { height, ratio: devicePixelRatio });
      requestAnimationFrame(() => setTimeout(() => (shown = true)));
    };
    const observer = new ResizeObserver(tell);
    observer.observe(content);
    void tell();
    return () => observer.disconnect();
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === "Escape") void call("close_panel");
    else step(event, document);
  }
</script>

<svelte:window {onkeydown} oncontextmenu={(event) => event.preventDefault()} />

{#if viewModel || live.error}
  <header class="spread">
    <h1 aria-live="polite">{viewModel?.headline ?? "Freeboard"}</h1>
    <button class="link dim" title="Check now" onclick={() => act("check")}>
      <small>{viewModel ? `Checked ${ago(viewModel.checked_at, live.now)}` : "Check now"}</small>
      <Icon name="refresh" />
    </button>
  </header>
  <main>
    <div {@attach fit}>
      <Failure />
      {#if viewModel}
        {#if viewModel.switches.paused}
          <small class="spread paused">
            <span class="dim"><Icon name="muted" /> Notifications are paused</span>
            <button class="link blue" onclick={() => act("flip", { switch: "paused", on: false })}>Resume</button>
          </small>
        {/if}
        <Problems problems={viewModel.problems} />
        {#if shown}<Away />{/if}
        {#if going.length}
          <ul aria-label="Sessions">
            {#each shown ? going : going.slice(0, FIRST_ROWS) as row (row.transcript)}<SessionRow {row} />{/each}
          </ul>
        {:else if !unfolded}
          <NoSessions roots={viewModel.roots} />
        {/if}
        {#if unfolded}
          <ul
            aria-label="Ended sessions"
            {@attach (list) => list.firstElementChild?.scrollIntoView({ block: "nearest" })}
          >
            {#each ended as row (row.transcript)}<SessionRow {row} />{/each}
          </ul>
        {/if}
      {/if}
    </div>
  </main>
  <footer class="spread dim">
    <span>
      {#if ended.length}
        <button class="link" aria-expanded={unfolded} onclick={() => (unfolded = !unfolded)}>
          {ended.length} ended<Icon name={unfolded ? "open" : "next"} />
        </button>
      {/if}
    </span>
    <nav>
      <button class="link" onclick={() => act("flip", { switch: "popout", on: !viewModel?.switches.popout })}>
        {viewModel?.switches.popout ? "Put away" : "Pop out"}
      </button>
      <button class="link" onclick={() => act("open", { route: { view: "search" } })}>Search</button>
      <button class="link" onclick={() => act("open", { route: { view: "history" } })}>History</button>
      <button class="link" onclick={() => act("open", { route: { view: "settings" } })}>Settings</button>
    </nav>
  </footer>
{/if}

<style>
  :global(body) {
    display: flex;
    flex-direction: column;
    height: 100vh;
    border: 1px solid var(--line);
    border-radius: 12px;
    background: var(--bg);
    -webkit-user-select: none;
    user-select: none;
  }
  /* With no background of its own, the page would take the body's and lose its round corners. */
  :global(html) {
    overflow: hidden;
    background: linear-gradient(transparent, transparent);
  }
  header,
  footer {
    padding: 12px 16px;
  }
  header {
    border-bottom: 1px solid var(--line);
  }
  main {
    flex: 1;
    min-height: 0;
    overflow: hidden auto;
  }
  footer {
    margin-top: -1px;
    border-top: 1px solid var(--line);
    font-size: 12px;
  }
  nav {
    display: flex;
    gap: 16px;
  }
  .paused {
    padding: 8px 16px;
    border-bottom: 1px solid var(--line);
    background: var(--side);
  }
</style>
