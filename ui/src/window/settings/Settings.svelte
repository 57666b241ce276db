<script lang="ts">
  import type { Section } from "../../ipc";
  import { act, call } from "../../lib/app.svelte";
  import Copy from "../../lib/Copy.svelte";
  import Answer from "../Answer.svelte";
  import Dialog from "../Dialog.svelte";
  import { change, Query } from "../query.svelte";
  import CommandLine from "./CommandLine.svelte";
  import Doctor from "./Doctor.svelte";
  import { Editing } from "./editing.svelte";
  import { type Field, FIELDS } from "./fields";
  import Folders from "./Folders.svelte";
  import Hooks from "./Hooks.svelte";
  import Remotes from "./Remotes.svelte";
  import Retention from "./Retention.svelte";
  import Setting from "./Setting.svelte";
  import Switch from "./Switch.svelte";

  const { section }: { section?: Section } = $props();

  const editing = new Editing();
  const file = new Query(() => call("config_file"));
  const archiveSize = new Query(() => call("archive_size"));
  let dialog = $state<"doctor" | "delete">();

  const onclose = () => (dialog = undefined);
  const goal = (name: Section) => (heading: HTMLElement) => {
    if (name === section) heading.scrollIntoView();
  };
</script>

{#snippet settings(fields: Field[])}
  {#each fields as field (field.key)}<Setting {editing} {field} />{/each}
{/snippet}

<div class="view">
  <div class="column">
    <h1>Settings</h1>
    <div class="spread">
      <p class="dim wrap">Changes apply at once, and are saved in <code>{file.value}</code></p>
      <Copy label="Copy the path" text={file.value ?? ""} />
    </div>
    <h2>App</h2>
    <div class="rows card">
      <Switch name="login" />
      <Switch name="popout" />
      <CommandLine />
      <div class="spread middle">
        Folders, data, notifications and hooks
        <button class="button" onclick={() => (dialog = "doctor")}>Check the set-up</button>
      </div>
    </div>
    <Answer query={editing.config}>
      {#snippet children(config)}
        <h2 {@attach goal("hooks")}>Hooks</h2>
        <div class="rows card">
          <Hooks />
          {@render settings([...FIELDS.autopilot, ...FIELDS.hooks])}
        </div>
        <h2>Warnings</h2>
        <div class="rows card">{@render settings(FIELDS.warnings)}</div>
        <h2>Limits</h2>
        <div class="rows card">{@render settings(FIELDS.limits)}</div>
        <h2>Notifications</h2>
        <div class="rows card">
          {@render settings(FIELDS.notifications)}
          <div class="spread middle">
            See how one looks
            <button class="button" onclick={() => act("notify_test")}>Send a test</button>
          </div>
        </div>
        <h2>Advice</h2>
        <div class="rows card">{@render settings(FIELDS.advice)}</div>
        {#if config.advice.enabled}
          <h2>Suggest compacting when</h2>
          <div class="rows card">{@render settings(FIELDS.signals)}</div>
        {/if}
        <h2>Validation</h2>
        <div class="rows card">{@render settings(FIELDS.validation)}</div>
        <h2>Folders</h2>
        <div class="rows card">
          <Folders added={config.roots} />
          {@render settings(FIELDS.watching)}
        </div>
        <h2>Remote machines</h2>
        <div class="rows card"><Remotes remotes={config.remotes} {editing} /></div>
        <h2>History</h2>
        <div class="rows card">
          {@render settings(FIELDS.archive)}
          <Retention {editing} />
          <div class="spread middle">
            <span>The archive holds {archiveSize.value ?? "…"}</span>
            <button class="button" onclick={() => (dialog = "delete")}>Delete history…</button>
          </div>
        </div>
        <h2 {@attach goal("health")}>Health alerts</h2>
        <div class="rows card">{@render settings(FIELDS.health)}</div>
      {/snippet}
    </Answer>
  </div>
</div>

{#if dialog === "doctor"}
  <Doctor {onclose} />
{:else if dialog === "delete"}
  <Dialog title="Delete the history" action={{ label: "Delete", run: () => change("delete_history") }} {onclose}>
    <p>
      This deletes the archive, past compactions, and every saved record and handoff. What has happened so far is not
      taken in again. It cannot be undone.
    </p>
    <p class="dim">The agents’ own transcripts stay, and so do pins and a handoff that still waits.</p>
  </Dialog>
{/if}

<style>
  .column {
    max-width: 720px;
  }
  h2 {
    margin: 20px 0 6px;
  }
</style>
