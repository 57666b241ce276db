<script lang="ts">
  import { call } from "../../lib/app.svelte";
  import { sentence } from "../../lib/words";
  import { Query } from "../query.svelte";
  import Usage from "./Usage.svelte";

  const projects = new Query(() => call("projects"));
  let folder = $state<string | null>(null);
  let days = $state<number | null>(30);
  // It reads every transcript, so it is asked for again only when a choice changes.
  const usage = $derived(call("usage_of_many", { folder, days }));
</script>

<div class="view">
  <div class="column">
    <div class="spread middle">
      <h1>Usage</h1>
      <div class="buttons">
        <select aria-label="Project" bind:value={folder}>
          <option value={null}>All projects</option>
          {#each projects.value ?? [] as { name, folder } (folder)}<option value={folder}>{name}</option>{/each}
        </select>
        <select aria-label="Period" bind:value={days}>
          <option value={7}>Last 7 days</option>
          <option value={30}>Last 30 days</option>
          <option value={null}>All time</option>
        </select>
      </div>
    </div>
    {#await usage}
      <p class="empty" role="status">Reading…</p>
    {:then usage}
      <Usage {usage} />
    {:catch error}
      <p class="critical wrap">{sentence(error)}</p>
    {/await}
  </div>
</div>

<style>
  .column {
    max-width: 760px;
  }
  .spread {
    margin-bottom: 14px;
  }
  select {
    max-width: 200px;
  }
</style>
