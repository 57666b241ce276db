<script lang="ts">
  import { listen } from "@tauri-apps/api/event";
  import { act, call, live } from "../lib/app.svelte";
  import Failure from "../lib/Failure.svelte";
  import Icon from "../lib/Icon.svelte";
  import { step } from "../lib/keys";
  import NoSessions from "../lib/NoSessions.svelte";
  import Problems from "../lib/Problems.svelte";
  import { isGoing } from "../lib/session";
  import { ago } from "../lib/words";
  import Away from "./Away.svelte";
  import SessionRow from "./SessionRow.svelte";

  /** More rows than fill the panel; the rest follow once it is on screen. */
  const FIRST_ROWS = 8;

  const viewModel = $derived(live.viewModel);
  const going = $derived(viewModel?.rows.filter(isGoing) ?? []);
  const ended = $derived(viewModel?.rows.filter((row) => !isGoing(row)) ?? []);
  const anyNeed = $derived(going.some((row) => row.need));
  let unfolded = $state(false);
  /** It is on screen. The app may keep the page loaded in a hidden window, before an opening and after it. */
  let shown = $state(false);
  let isOpen = false;
  /** Each opening has elements of its own, with no focus or scrolling left from the last. */
  let openings = $state(0);

  void listen<boolean>("panel_shown", ({ payload }) => (payload ? opened() : closed()));

  /** What can wait is left until the first rows have been painted. */
  function opened(): void {
    isOpen = true;
    live.now = Date.now();
    requestAnimationFrame(() => setTimeout(() => (shown = isOpen)));
  }

  /** The next opening finds the panel as a new one would be. */
  function closed(): void {
    isOpen = false;
    shown = false;
    unfolded = false;
    live.error = undefined;
    live.copied = undefined;
    openings += 1;
  }

  $effect(() => {
    if (shown) void call("check");
  });

  /** Keeps the window as tall as its content. A hidden window reports no resize, so changes to the page count too. */
  function fit(content: HTMLElement): () => void {
    let told = 0;
    const tell = (): void => {
      const footer = document.querySelector("footer");
      const bottom = (footer?.getBoundingClientRect().bottom ?? 0) + document.body.clientTop;
      const frame = Math.round(bottom) - (content.parentElement?.offsetHeight ?? 0);
      const height = frame + content.offsetHeight;
      if (height === told) return;
      told = height;
      void call("fit_panel", { height, ratio: devicePixelRatio });
    };
    const resizes = new ResizeObserver(tell);
    const changes = new MutationObserver(tell);
    resizes.observe(content);
    changes.observe(content, { subtree: true, childList: true });
    tell();
    return () => {
      resizes.disconnect();
      changes.disconnect();
    };
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key !== "Escape") return void step(event, document);
    // WebKitGTK hands an unused key back to its window. If that is hidden by then, it loses the next key in its place.
    event.preventDefault();
    void call("close_panel");
  }
</script>

<svelte:window {onkeydown} oncontextmenu={(event) => event.preventDefault()} />

{#key openings}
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
          <div class={["parts", { anyNeed }]}>
            {#if shown}<Away />{/if}
            {#if going.length}
              <ul aria-label="Sessions">
                {#each shown ? going : going.slice(0, FIRST_ROWS) as row (row.transcript)}<SessionRow {row} />{/each}
              </ul>
            {:else if !unfolded}
              <NoSessions roots={viewModel.roots} />
            {/if}
          </div>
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
{/key}

<style>
  :global(body) {
    display: flex;
    flex-direction: column;
    /* A window that has never been shown has no width, and the page is measured before that. */
    min-width: 372px;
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
  .parts {
    display: flex;
    flex-direction: column;
  }
  /* Sessions that need the user come before the account of the night. */
  .anyNeed {
    flex-direction: column-reverse;
  }
  .paused {
    padding: 8px 16px;
    border-bottom: 1px solid var(--line);
    background: var(--side);
  }
</style>
