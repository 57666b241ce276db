<script lang="ts">
  import type { FolderDoubt } from "../../ipc";
  import { call, live } from "../../lib/app.svelte";
  import { change } from "../query.svelte";

  /** `added` are the user's own, as they were typed. */
  const { added }: { added: string[] } = $props();

  let typed = $state("");
  const set = (value: string[]): Promise<boolean> => change("set_config", { key: "roots", value });

  let doubt = $state.raw<FolderDoubt | null>(null);

  async function add(folder: string): Promise<void> {
    if (await set([...new Set([...added, folder])])) [typed, doubt] = ["", null];
  }

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const folder = typed.trim();
    if ((await live.attempt(async () => (doubt = await call("folder_doubt", { folder })))) && !doubt) await add(folder);
  }
</script>

<div class="wrap">
  <p>Freeboard is looking in</p>
  {#each live.viewModel?.roots ?? [] as root, index (index)}<p class="dim"><code>{root}</code></p>{/each}
</div>
{#each added as root, index (index)}
  <div class="spread middle">
    <code class="wrap">{root}</code>
    <button class="button" aria-label="Remove {root}" onclick={() => set(added.filter((other) => other !== root))}>
      Remove
    </button>
  </div>
{/each}
<form class="buttons" {onsubmit}>
  <input
    class="grow"
    required
    aria-label="Another folder"
    placeholder="Another account or a synced machine, such as ~/work/.claude"
    bind:value={typed}
    oninput={() => (doubt = null)}
  />
  <button class="button">Add folder</button>
</form>
{#if doubt}
  {const { why, nearby, watched } = $derived(doubt)}
  {const known = $derived(nearby !== null && live.viewModel?.roots.includes(nearby))}
  <div class="spread middle">
    <small class="warning wrap" role="alert">
      {why}
      {#if nearby}{known ? "Freeboard already looks in" : "There is one at"} <code>{nearby}</code>{/if}
    </small>
    <div class="buttons">
      {#if !watched}<button class="button" onclick={() => add(typed.trim())}>Add anyway</button>{/if}
      {#if nearby && !known}<button class="button primary" onclick={() => add(nearby)}>Add that one</button>{/if}
    </div>
  </div>
{/if}
