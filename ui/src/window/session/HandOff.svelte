<script lang="ts">
  import type { Row } from "../../ipc";
  import { call, live } from "../../lib/app.svelte";
  import Dialog from "../Dialog.svelte";

  const { row }: { row: Row } = $props();

  let open = $state(false);
  let folder = $state("");
  let sent = $state<string>();
  const local = $derived(live.viewModel?.rows.filter((other) => !other.host));
  const others = $derived([...new Set(local?.map((other) => other.cwd))].filter((other) => other !== folder));

  /** The dialog stays open, to say where the handoff waits. */
  async function run(): Promise<boolean> {
    await live.attempt(async () => (sent = await call("send_handoff", { session: row.transcript, folder })));
    return false;
  }
</script>

<button class="button" onclick={() => ([open, folder, sent] = [true, row.cwd, undefined])}>Hand off</button>
{#if open}
  <Dialog
    title="Hand this session off"
    action={sent ? undefined : { label: "Send it", run }}
    onclose={() => (open = false)}
  >
    {#if sent}
      <p class="wrap" role="status">
        The next session that starts in <b><bdi>{sent}</bdi></b> gets it in full. It waits there for a week.
      </p>
      <p class="dim">It is given by the hooks, which Settings can install.</p>
    {:else}
      <p>
        The next session that starts in this folder, in Claude Code or Codex, gets all that you said here and what was
        done.
      </p>
      <input aria-label="Folder" spellcheck="false" bind:value={folder} />
      {#if others.length}
        <select aria-label="Another session’s folder" bind:value={() => "", (chosen) => (folder = chosen || folder)}>
          <option value="">Another session’s folder…</option>
          {#each others as value (value)}<option {value}>{value}</option>{/each}
        </select>
      {/if}
    {/if}
  </Dialog>
{/if}
