<script lang="ts">
  import { call } from "../../lib/app.svelte";
  import Answer from "../Answer.svelte";
  import { change, Query } from "../query.svelte";
  import Pin from "./Pin.svelte";
  import PinForm from "./PinForm.svelte";

  const groups = new Query(() => call("all_pins"));
  const projects = new Query(() => call("projects"));
  const choices = $derived(projects.value ?? []);
  let folder = $state<string>();
  let text = $state("");

  const keep = async (text: string): Promise<boolean> => !!folder && change("pin_project", { folder, text });
</script>

<div class="view">
  <h1>Pins</h1>
  <p class="dim">The agent gets a pin back after every compaction. A project’s also goes to each new session there.</p>
  {#if choices.length}
    <PinForm pin={keep} placeholder="Something that always holds here" bind:text>
      <select aria-label="Project" bind:value={folder}>
        {#each choices as { name, folder } (folder)}<option value={folder}>{name}</option>{/each}
      </select>
    </PinForm>
  {/if}
  <Answer query={groups}>
    {#snippet children(groups)}
      {#each groups as { owner, name, pins, delivery } (JSON.stringify(owner))}
        <h2 class="heading cut">
          <bdi class="name">{name}</bdi> ·
          {#if "project" in owner}every session in <bdi>{owner.project}</bdi>{:else}one session{/if}
        </h2>
        <ul class="rows card">
          {#each pins as pin (pin.id)}<Pin {owner} {pin} delivery={delivery[pin.id]} />{/each}
        </ul>
      {:else}
        <p class="empty">Nothing is pinned yet.</p>
      {/each}
    {/snippet}
  </Answer>
</div>

<style>
  h1 + p {
    margin-bottom: 12px;
  }
  select {
    max-width: 200px;
  }
  .heading {
    margin-bottom: 6px;
    font-weight: 400;
  }
  .name {
    color: var(--ink);
    font-weight: 600;
  }
</style>
