<script lang="ts">
  import { call, live } from "../../lib/app.svelte";
  import Answer from "../Answer.svelte";
  import { Query } from "../query.svelte";
  import ProjectLessons from "./ProjectLessons.svelte";

  const projects = new Query(() => call("projects"));
  let chosen = $state<string>();
  /** Until the user chooses, it is the project of the first session in the list. */
  const likeliest = $derived(projects.value?.find(({ name }) => name === live.viewModel?.rows[0]?.project));
  const folder = $derived(chosen ?? (likeliest ?? projects.value?.[0])?.folder);

  $effect(() => {
    chosen ??= folder;
  });
</script>

<div class="view">
  <div class="column">
    <div class="spread middle">
      <h1>Lessons</h1>
      {#if folder}
        <select aria-label="Project" bind:value={chosen}>
          {#each projects.value ?? [] as { name, folder } (folder)}<option value={folder}>{name}</option>{/each}
        </select>
      {/if}
    </div>
    <p class="dim">
      Errors that three sessions have met, with what then worked, and instructions that you have typed in three.
    </p>
    <Answer query={projects}>
      {#if folder}
        {#key folder}<ProjectLessons {folder} />{/key}
      {:else}
        <p class="empty">No project has a session yet.</p>
      {/if}
    </Answer>
  </div>
</div>

<style>
  .column {
    max-width: 760px;
  }
  p.dim {
    margin: 4px 0 12px;
  }
  select {
    max-width: 200px;
  }
</style>
