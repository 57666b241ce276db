<script lang="ts">
  import { call } from "../../lib/app.svelte";
  import Answer from "../Answer.svelte";
  import Dialog from "../Dialog.svelte";
  import { change, Query } from "../query.svelte";
  import Fold from "../Fold.svelte";
  import Text from "../Text.svelte";

  const { install, onclose }: { install: boolean; onclose: () => void } = $props();

  const label = $derived(install ? "Install" : "Remove");
  const plan = new Query(() => call("plan_hooks", { install }));
  const run = (): Promise<boolean> => change("set_hooks", { install });
</script>

<Dialog title="{label} the hooks" action={plan.value?.parts.length ? { label, run } : undefined} {onclose}>
  <Answer query={plan}>
    {#snippet children({ parts, changes, next })}
      {#each parts as { what, path } (path)}
        <p class="wrap">{what}<br /><small><code class="dim">{path}</code></small></p>
      {:else}
        <p>There is nothing for Freeboard to change.</p>
      {/each}
      {#if changes.length}
        <Fold title="The lines that change" note="Each file is backed up first">
          {#each changes as { path, diff } (path)}<Text label="The change to {path}" text={diff} diff />{/each}
        </Fold>
      {/if}
      {#if next}<p><b>Afterwards:</b> {next}</p>{/if}
    {/snippet}
  </Answer>
</Dialog>
