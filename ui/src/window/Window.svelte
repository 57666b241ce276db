<script lang="ts">
  import { listen } from "@tauri-apps/api/event";
  import type { Route } from "../ipc";
  import { call, live } from "../lib/app.svelte";
  import Failure from "../lib/Failure.svelte";
  import NoSessions from "../lib/NoSessions.svelte";
  import Problems from "../lib/Problems.svelte";
  import History from "./history/History.svelte";
  import Session from "./session/Session.svelte";
  import Settings from "./settings/Settings.svelte";
  import Sidebar from "./Sidebar.svelte";
  import Welcome from "./Welcome.svelte";
  import "./window.css";

  const board = $derived(live.board);
  let route = $state.raw<Route>();
  const row = $derived(board?.rows.find((row) => route?.view === "session" && row.id === route.id));

  function go(to: Route): void {
    [route, live.error] = [to, undefined];
  }

  void live.attempt(async () => {
    await listen<Route>("route", (event) => go(event.payload));
    route = await call("destination");
  });

  // Home is settled once, so that the page stays put when another session becomes the worst.
  $effect(() => {
    const worst = board?.rows[0];
    if (route?.view === "home" && worst) route = { view: "session", id: worst.id };
  });
</script>

{#if board && route}
  <div class="frame">
    {#if route.view !== "welcome"}<Sidebar {board} {route} {go} />{/if}
    <main>
      <Failure />
      <Problems problems={board.problems} />
      {#if route.view === "settings"}
        <Settings section={route.section} />
      {:else if route.view === "history"}
        <History {go} />
      {:else if route.view === "welcome"}
        <Welcome {board} ondone={() => go({ view: "home" })} />
      {:else if row}
        {#key route}<Session {row} />{/key}
      {:else}
        <div class="view">
          <h1>{route.view === "session" ? "This session is no longer listed" : board.headline}</h1>
          <NoSessions roots={board.roots} />
        </div>
      {/if}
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
  main:only-child {
    grid-column: 1 / -1;
  }
</style>
