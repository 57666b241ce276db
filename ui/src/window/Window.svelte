<script lang="ts">
  import { listen } from "@tauri-apps/api/event";
  import type { Route } from "../ipc";
  import { call, live } from "../lib/app.svelte";
  import Failure from "../lib/Failure.svelte";
  import NoSessions from "../lib/NoSessions.svelte";
  import Problems from "../lib/Problems.svelte";
  import Sidebar from "./Sidebar.svelte";
  import "./window.css";

  const board = $derived(live.board);
  let route = $state.raw<Route>();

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
    <Sidebar {board} {route} {go} />
    <main>
      <Failure />
      <Problems problems={board.problems} />
      {#if route.view === "home"}<NoSessions roots={board.roots} />{/if}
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
</style>
