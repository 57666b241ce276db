<script lang="ts">
  import { untrack } from "svelte";
  import type { HandoffState, Row, SentHandoff } from "../../ipc";
  import { call, live } from "../../lib/app.svelte";
  import { clock } from "../../lib/words";
  import Dialog from "../Dialog.svelte";
  import { change, Query } from "../query.svelte";

  const { row, onclose }: { row: Row; onclose: () => void } = $props();

  const STATES: Record<HandoffState, string> = {
    waiting: "Waiting in",
    delivered: "Delivered in",
    cancelled: "Taken back from",
    replaced: "Replaced by a later one in",
    expired: "Expired in",
  };
  /** How many of this session's handoffs are listed. */
  const LISTED = 3;

  let folder = $state(untrack(() => row.cwd));
  let sent = $state<SentHandoff>();
  const shortened = new Query(() => call("handoff_shortened", { session: row.transcript }));
  const all = new Query(() => call("sent_handoffs"));
  const own = $derived(all.value?.filter((handoff) => handoff.session === row.id).slice(0, LISTED) ?? []);
  const local = $derived(live.viewModel?.rows.filter((other) => !other.host));
  const others = $derived([...new Set(local?.map((other) => other.cwd))].filter((other) => other !== folder));

  /** The dialog stays open, to say where the handoff waits. */
  async function run(): Promise<boolean> {
    await live.attempt(async () => (sent = await call("send_handoff", { session: row.transcript, folder })));
    await all.refresh();
    return false;
  }

  async function takeBack(handoff: SentHandoff): Promise<void> {
    if (await change("cancel_handoff", { folder: handoff.folder })) sent = undefined;
    await all.refresh();
  }
</script>

<Dialog title="Hand this session off" action={sent ? undefined : { label: "Send it", run }} {onclose}>
  {#if sent}
    <p class="wrap" role="status">
      The next session that starts in <b><bdi>{sent.folder}</bdi></b> gets its record. It waits there for a week.
      {#if sent.replaced}It replaces the handoff of “<bdi>{sent.replaced}</bdi>”, which was waiting there.{/if}
    </p>
    <p class="dim">It is given by the hooks, which Settings can install.</p>
  {:else}
    <p>
      The next session that starts in this folder, in any agent, gets this session’s record: what you said, and what the
      agent did. {shortened.value}
    </p>
    <input aria-label="Folder" spellcheck="false" required bind:value={folder} />
    {#if others.length}
      <select aria-label="Another session’s folder" bind:value={() => "", (chosen) => (folder = chosen || folder)}>
        <option value="">Another session’s folder…</option>
        {#each others as value (value)}<option {value}>{value}</option>{/each}
      </select>
    {/if}
  {/if}
  {#if own.length}
    <ul class="rows card" aria-label="Its handoffs">
      {#each own as handoff, index (index)}
        <li class="spread middle">
          <span class="wrap">
            {STATES[handoff.state]} <bdi>{handoff.folder}</bdi>
            <small class="dim">· sent {clock(handoff.at)}</small>
          </span>
          {#if handoff.state === "waiting"}
            <button class="button" onclick={() => takeBack(handoff)}>Take back</button>
          {/if}
        </li>
      {/each}
    </ul>
  {/if}
</Dialog>
