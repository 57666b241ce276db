<script lang="ts">
  import type { Remote } from "../../ipc";
  import { call, live } from "../../lib/app.svelte";
  import Coded from "../../lib/Coded.svelte";
  import { counted, sentence } from "../../lib/words";
  import { change } from "../query.svelte";
  import type { Editing } from "./editing.svelte";

  const { remotes, editing }: { remotes: Remote[]; editing: Editing } = $props();

  let name = $state("");
  let command = $state("");
  let refused = $state.raw<{ why: string; attempt: string }>();

  /** A refusal stands only while what was typed, and the settings, are as they were. */
  const attempt = $derived(JSON.stringify([name, command, editing.circumstances()]));
  const error = $derived(refused?.attempt === attempt ? refused.why : undefined);

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    try {
      await call("add_remote", { name, command });
      name = "";
      command = "";
    } catch (cause) {
      refused = { why: sentence(cause), attempt };
    }
  }

  function standing(host: string): { text: string; tone: string } {
    const { problems = [], roots = [], rows = [] } = live.viewModel ?? {};
    const problem = problems.find((problem) => problem.kind === "remote" && problem.path === host);
    if (problem) return { text: problem.cause, tone: "warning" };
    if (!roots.some((root) => root.startsWith(`${host}:`))) return { text: "Connecting…", tone: "dim" };
    return {
      text: `Connected, with ${counted(rows.filter((row) => row.host === host).length, "session")}.`,
      tone: "ok",
    };
  }
</script>

{#each remotes as remote (remote.name)}
  {const { text, tone } = $derived(standing(remote.name))}
  <div class="spread middle">
    <div class="wrap">
      <p>{remote.name} <code class="dim">{remote.command.join(" ")}</code></p>
      <small class={tone} role="status"><Coded {text} /></small>
    </div>
    <button
      class="button"
      aria-label="Remove {remote.name}"
      onclick={() => change("remove_remote", { name: remote.name })}
    >
      Remove
    </button>
  </div>
{/each}
<div>
  <form class="buttons" {onsubmit}>
    <input class="name" required aria-label="Name of the machine" placeholder="build" bind:value={name} />
    <input
      class="grow"
      required
      aria-label="Command that runs Freeboard there"
      placeholder="ssh build freeboard"
      bind:value={command}
    />
    <button class="button">Add machine</button>
  </form>
  <small class={error ? "critical" : "dim"} role={error ? "alert" : undefined}>
    <Coded
      text={error ??
        "A name, and a command that runs freeboard there without asking anything. Freeboard opens no port."}
    />
  </small>
</div>

<style>
  .name {
    width: 120px;
  }
  form {
    margin-bottom: 4px;
  }
</style>
