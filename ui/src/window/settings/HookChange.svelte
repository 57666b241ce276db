<script lang="ts">
  import { call } from "../../lib/app.svelte";
  import Answer from "../Answer.svelte";
  import Dialog from "../Dialog.svelte";
  import { change, Query } from "../query.svelte";
  import Text from "../Text.svelte";

  const { install, onclose }: { install: boolean; onclose: () => void } = $props();

  const label = $derived(install ? "Install" : "Remove");
  const plan = new Query(async () => (await call("plan_hooks", { install })).filter((change) => change.diff));
  const run = (): Promise<boolean> => change("set_hooks", { install });
</script>

<Dialog title="{label} the hooks" action={plan.value?.length ? { label, run } : undefined} {onclose}>
  <Answer query={plan}>
    {#snippet children(changes)}
      {#each changes as { path, diff } (path)}
        <p class="dim wrap">This change is made to <code>{path}</code>, after a backup.</p>
        <Text label="The change to {path}" text={diff} diff />
      {:else}
        <p>There is nothing for Freeboard to change.</p>
      {/each}
    {/snippet}
  </Answer>
</Dialog>
