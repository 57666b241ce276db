<script lang="ts">
  import { live } from "../../lib/app.svelte";
  import { change } from "../query.svelte";

  /** `added` are the user's own, as they were typed. */
  const { added }: { added: string[] } = $props();

  let typed = $state("");
  const set = (value: string[]): Promise<boolean> => change("set_config", { key: "roots", value });

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (await set([...new Set([...added, typed.trim()])])) typed = "";
  }
</script>

<div class="wrap">
  <p>Freeboard is looking in</p>
  {#each live.board?.roots ?? [] as root, index (index)}<p class="dim"><code>{root}</code></p>{/each}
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
  />
  <button class="button">Add folder</button>
</form>
