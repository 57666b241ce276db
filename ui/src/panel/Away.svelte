<script lang="ts">
  import type { SessionReport } from "../ipc";
  import { act, call, live } from "../lib/app.svelte";
  import Coded from "../lib/Coded.svelte";
  import { ago, counted } from "../lib/words";

  /** The live sessions stay in sight below this many. */
  const FIRST = 2;

  let sessions = $state.raw<SessionReport[]>([]);
  let all = $state(false);

  // This part is made anew at each opening of the panel, so it asks once for each.
  call("unread_report").then(
    (report) => (sessions = report.sessions),
    (error) => (live.error = String(error)),
  );

  /** A reply ends with its result or its question. */
  function endOf(words: string): string {
    return words.length > 150 ? `…${words.slice(-150).replace(/^\S{0,20}\s/, "")}` : words;
  }

  async function dismiss(): Promise<void> {
    if (await act("mark_report_read")) sessions = [];
  }
</script>

{#if sessions.length}
  <section aria-label="While you were away">
    <div class="spread top">
      <h2>While you were away</h2>
      <button class="link blue" onclick={dismiss}><small>Mark as read</small></button>
    </div>
    <ul>
      {#each all ? sessions : sessions.slice(0, FIRST) as one (one.session.transcript)}
        {const missed = $derived(one.compactions.some((each) => !each.record_given && !each.record_due))}
        <li>
          <button onclick={() => act("open", { route: { view: "read", id: one.session.id } })}>
            <span class="spread">
              <span class="cut"><b><bdi>{one.session.project}</bdi></b> <bdi>{one.session.title}</bdi></span>
              <small class="whole dim">{ago(one.session.last_active, live.now)}</small>
            </span>
            <small class={["cut", { warning: one.needs_you }]}><Coded text={one.outcome} /></small>
            {#if one.compactions_in_brief}<small class={["cut", { critical: missed }]}>
                {one.compactions_in_brief}
              </small>{/if}
            {#if one.effects.length}
              <small class="cut">
                {one.effects.length > 1 ? `${one.effects.length - 1} more, then: ` : ""}<Coded
                  text={one.effects.at(-1) ?? ""}
                />
              </small>
            {/if}
            {#if one.last_test}<small class={["cut", { critical: one.test_failed }]}>
                {one.test_failed ? "Last test failed" : "Last test"}: <Coded text={one.last_test} />
              </small>{/if}
            {#if one.last_words}
              <small class="dim wrap" dir="auto">“{endOf(one.last_words)}”</small>
            {/if}
          </button>
        </li>
      {/each}
    </ul>
    {#if !all && sessions.length > FIRST}
      <button class="link blue more" onclick={() => (all = true)}>
        <small>{counted(sessions.length - FIRST, "more session")}</small>
      </button>
    {/if}
  </section>
{/if}

<style>
  section {
    padding-bottom: 4px;
    border-bottom: 1px solid var(--line);
    background: var(--side);
  }
  .top {
    padding: 10px 16px 2px;
  }
  h2 {
    color: var(--dim);
    font-size: 12px;
  }
  li button {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 1px;
    width: 100%;
    padding: 7px 16px;
    outline-offset: -2px;
  }
  li button:hover {
    background: var(--soft);
  }
  .more {
    margin: 0 16px 6px;
  }
</style>
