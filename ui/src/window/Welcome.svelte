<script lang="ts">
  import type { ViewModel } from "../ipc";
  import { call } from "../lib/app.svelte";
  import Bar from "../lib/Bar.svelte";
  import NoSessions from "../lib/NoSessions.svelte";
  import SessionName from "../lib/SessionName.svelte";
  import { counted } from "../lib/words";
  import Scanning from "./history/Scanning.svelte";
  import { Query } from "./query.svelte";
  import CommandLine from "./settings/CommandLine.svelte";
  import { Editing } from "./settings/editing.svelte";
  import { FIELDS } from "./settings/fields";
  import Hooks from "./settings/Hooks.svelte";
  import Setting from "./settings/Setting.svelte";
  import Switch from "./settings/Switch.svelte";

  const { viewModel, ondone }: { viewModel: ViewModel; ondone: () => void } = $props();

  const LISTED = 4;
  const CHOICES = [...FIELDS.autopilot, ...FIELDS.archive].filter(({ key }) => key.endsWith(".enabled"));
  const overview = new Query(() => call("overview"));
  const editing = new Editing();
</script>

<div class="view">
  <div class="column">
    <h1>Welcome to Freeboard</h1>
    <p class="dim">
      Its icon in the tray shows how much room your fullest session has before it is compacted. Nothing leaves this
      computer.
    </p>
    <h2 class="heading">
      {viewModel.rows.length
        ? `${counted(viewModel.rows.length, "recent session")} found`
        : overview.value
          ? "No session is live"
          : "No sessions yet"}
    </h2>
    <div class="rows card">
      {#each viewModel.rows.slice(0, LISTED) as row (row.transcript)}
        <div class="found"><SessionName {row} /><Bar {row} /><small class="dim">{row.fill}</small></div>
      {:else}
        {#if overview.value}
          <p class="wrap">{overview.value} Search, Usage and Lessons start from those.</p>
        {:else}
          <NoSessions roots={viewModel.roots} />
        {/if}
      {/each}
    </div>
    <h2 class="heading">Your choices, which Settings can change later</h2>
    <div class="rows card">
      <Hooks />
      {#if editing.config.value}
        {#each CHOICES as field (field.key)}<Setting {editing} {field} />{/each}
      {/if}
      <Switch name="login" />
      <Switch name="popout" />
      <CommandLine />
    </div>
    <div class="spread middle end">
      <div><Scanning /></div>
      <button class="button primary" onclick={ondone}>Done</button>
    </div>
  </div>
</div>

<style>
  .column {
    max-width: 620px;
    margin: 22px auto 0;
  }
  h1 {
    margin-bottom: 4px;
    font-size: 22px;
  }
  .heading {
    margin-bottom: 6px;
  }
  .found {
    display: grid;
    grid-template-columns: minmax(0, 1fr) 160px 100px;
    align-items: center;
    gap: 12px;
  }
  .found small {
    text-align: right;
  }
  .end {
    margin-top: 16px;
  }
</style>
