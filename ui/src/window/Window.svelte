<script lang="ts">
  import { listen } from "@tauri-apps/api/event";
  import type { Route } from "../ipc";
  import { act, call, live } from "../lib/app.svelte";
  import Failure from "../lib/Failure.svelte";
  import NoSessions from "../lib/NoSessions.svelte";
  import Problems from "../lib/Problems.svelte";
  import History from "./history/History.svelte";
  import PastCompaction from "./history/PastCompaction.svelte";
  import Lessons from "./lessons/Lessons.svelte";
  import NoTray from "./NoTray.svelte";
  import Pins from "./pins/Pins.svelte";
  import Reader from "./read/Reader.svelte";
  import SearchAll from "./read/SearchAll.svelte";
  import Session from "./session/Session.svelte";
  import Settings from "./settings/Settings.svelte";
  import Sidebar from "./Sidebar.svelte";
  import Start from "./Start.svelte";
  import ProjectUsage from "./usage/ProjectUsage.svelte";
  import Welcome from "./Welcome.svelte";
  import "./window.css";

  const viewModel = $derived(live.viewModel);
  /** The open page, then those that Back returns to. They stay mounted, so that each keeps its place and its drafts. */
  let trail = $state.raw<Route[]>([]);
  const route = $derived(trail[0]);
  const rowOf = (page?: Route) => viewModel?.rows.find((row) => page?.view === "session" && row.id === page.id);

  function go(to: Route): void {
    // A modal dialog on a hidden page would block the window.
    document.querySelector<HTMLDialogElement>("dialog[open]")?.close();
    const returns = to.view === "read" || (to.view === "compaction" && route?.view === "history");
    trail = returns ? [to, ...trail.filter((page) => page.view !== to.view)] : [to];
    live.error = undefined;
  }

  /** `otherwise` is for a page that was opened from outside the window. */
  function back(otherwise: Route): void {
    // A finding may have been dismissed on the page that is left, which changes a verdict in History.
    if (route?.view === "compaction") void act("update_history");
    trail = trail.length > 1 ? trail.slice(1) : [otherwise];
    live.error = undefined;
  }

  void live.attempt(async () => {
    await listen<Route>("route", (event) => go(event.payload));
    trail = [await call("destination")];
  });

  // Home is settled once, so that the page stays put when another session becomes the worst.
  $effect(() => {
    const worst = viewModel?.rows[0];
    if (route?.view === "home" && worst) trail = [{ view: "session", id: worst.id }];
  });

  // When the open session leaves the list, another takes its place.
  let lastOpen: string | undefined;
  $effect(() => {
    const row = rowOf(route);
    if (row) lastOpen = row.id;
    else if (route?.view === "session" && route.id === lastOpen) trail = [{ view: "home" }];
  });
</script>

{#if viewModel && route}
  <div class="frame">
    {#if route.view !== "welcome"}<Sidebar {viewModel} {route} {go} />{/if}
    <main>
      <Failure />
      <NoTray popout={viewModel.switches.popout} />
      <Problems problems={viewModel.problems} />
      {#each trail as page (page)}
        {const row = $derived(rowOf(page))}
        <div class="page" hidden={page !== route}>
          {#if page.view === "settings"}
            <Settings section={page.section} />
          {:else if page.view === "history"}
            <History {go} />
          {:else if page.view === "search"}
            <SearchAll />
          {:else if page.view === "usage"}
            <ProjectUsage />
          {:else if page.view === "lessons"}
            <Lessons />
          {:else if page.view === "pins"}
            <Pins />
          {:else if page.view === "read"}
            <Reader id={page.id} line={page.line} onback={() => back({ view: "home" })} />
          {:else if page.view === "compaction"}
            <PastCompaction id={page.id} line={page.line} onback={() => back({ view: "history" })} />
          {:else if page.view === "welcome"}
            <Welcome {viewModel} ondone={() => go({ view: "home" })} />
          {:else if row}
            <Session {row} />
          {:else}
            <div class="view">
              <h1>{page.view === "session" ? "This session is no longer listed" : viewModel.headline}</h1>
              {#if !viewModel.rows.length}<Start {go} /><NoSessions roots={viewModel.roots} />{/if}
            </div>
          {/if}
        </div>
      {/each}
    </main>
  </div>
{:else}
  <Failure />
{/if}

<style>
  .frame {
    display: grid;
    grid-template: 100vh / 236px minmax(0, 1fr);
  }
  main {
    display: flex;
    flex-direction: column;
  }
  .page:not([hidden]) {
    display: contents;
  }
  main:only-child {
    grid-column: 1 / -1;
  }
</style>
