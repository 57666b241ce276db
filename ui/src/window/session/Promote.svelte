<script lang="ts">
  import type { Finding, Row } from "../../ipc";
  import { call } from "../../lib/app.svelte";
  import Answer from "../Answer.svelte";
  import Dialog from "../Dialog.svelte";
  import { change, Query } from "../query.svelte";
  import Text from "../Text.svelte";

  const { row, item, onclose }: { row: Row; item: Finding; onclose: () => void } = $props();

  const about = $derived({ session: row.transcript, item: item.id });
  const preview = new Query(() => call("promote", { ...about, apply: false }));
  // The dialog stays open, and then says where the rule is.
  const add = { label: "Add", run: () => change("promote", { ...about, apply: true }).then(() => false) };
</script>

<Dialog title="Add this rule to {row.instruction_file}" action={preview.value?.diff ? add : undefined} {onclose}>
  <Answer query={preview}>
    {#snippet children({ path, diff })}
      <p class="dim wrap">{diff ? "Every session in this project will read it." : "It is in"} {path}</p>
      {#if diff}<Text label="The change" text={diff} diff />{/if}
    {/snippet}
  </Answer>
</Dialog>
