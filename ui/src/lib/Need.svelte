<script lang="ts">
  import type { Row } from "../ipc";
  import { act } from "./app.svelte";
  import Coded from "./Coded.svelte";
  import Icon from "./Icon.svelte";
  import { reason } from "./session";

  /** Why a session needs the user. One that is over needs them until they mark it as read. */
  const { row }: { row: Row } = $props();

  const text = $derived(reason(row));
</script>

{#if text || (row.need && row.over)}
  <div class="spread need">
    <small class="warning wrap text" dir="auto">
      {#if text}<Icon name="alert" /> <Coded {text} />{/if}
    </small>
    {#if row.over}
      <button class="link blue whole" onclick={() => act("mark_read", { id: row.id })}>
        <small>Mark as read</small>
      </button>
    {/if}
  </div>
{/if}

<style>
  .need {
    margin-top: 8px;
  }
  /* A row of the panel is one button, and this one lies above it. */
  button {
    position: relative;
  }
</style>
