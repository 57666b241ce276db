<script lang="ts">
  import type { Metrics, Route } from "../../ipc";
  import { call, live } from "../../lib/app.svelte";
  import Coded from "../../lib/Coded.svelte";
  import Icon from "../../lib/Icon.svelte";
  import Problems from "../../lib/Problems.svelte";
  import { clock, counted, grouped } from "../../lib/words";
  import Answer from "../Answer.svelte";
  import { Query } from "../query.svelte";
  import { CAUSES, VERDICTS } from "../session/kinds";
  import Histogram from "./Histogram.svelte";
  import Scanning from "./Scanning.svelte";

  const { go }: { go: (route: Route) => void } = $props();

  let days = $state<number | null>(null);
  let project = $state<string | null>(null);

  const unread = new Query(() => call("update_history"));
  const scanning = $derived(live.board?.scan || (!unread.value && !unread.error));
  const stats = new Query(
    () => call("stats", { days, project }),
    () => [days, project, scanning],
  );

  function tiles(metrics: Metrics): [figure: string, label: string, detail: string][] {
    const [passed, failed] = [metrics["compaction.validation.passed"], metrics["compaction.validation.failed"]];
    const share = (part: number): string => (Number.isNaN(part) ? "–" : `${Math.round(100 * part)}%`);
    const causes = `${metrics["compaction.automatic"]} automatic · ${metrics["compaction.manual"]} manual`;
    const sessions = `${grouped(metrics["sessions.compacted"])} of ${grouped(metrics["sessions.total"])}`;
    return [
      [grouped(metrics["compaction.detected"]), "Compactions", causes],
      [share(passed / (passed + failed)), "Passed the audit", `${passed} passed · ${failed} failed`],
      [share(metrics["sessions.compacted_share"]), "Sessions compacted", sessions],
      [grouped(metrics["compaction.items_restored"]), "Items restored", "by the hooks"],
    ];
  }
</script>

<div class="view">
  <div class="spread middle">
    <h1>History</h1>
    <div class="buttons">
      <select aria-label="Project" bind:value={project}>
        <option value={null}>All projects</option>
        {#each stats.value?.projects ?? [] as name (name)}<option value={name}>{name}</option>{/each}
      </select>
      <select aria-label="Period" bind:value={days}>
        <option value={null}>All time</option>
        {#each [1, 7, 30, 90] as count (count)}<option value={count}>Last {counted(count, "day")}</option>{/each}
      </select>
    </div>
  </div>
  <Scanning />
  {#if unread.error}<p class="critical wrap" role="alert">{unread.error}</p>{/if}
  <Problems problems={unread.value ?? []} />

  <Answer query={stats}>
    {#snippet children({ metrics, alerts, latest })}
      {#if latest.length}
        <div class="tiles">
          {#each tiles(metrics) as [figure, label, detail] (label)}
            <div class="card"><small>{label}</small><b>{figure}</b><small class="dim">{detail}</small></div>
          {/each}
        </div>
        <div class="spread">
          <h2 class="heading">Health</h2>
          <button class="link blue" onclick={() => go({ view: "settings", section: "health" })}>Set the limits</button>
        </div>
        <ul class="rows">
          {#each alerts as { level, message, advice, setting } (setting)}
            <li>
              <p>
                <b class={level}><Icon name="alert" /> {level === "critical" ? "Critical" : "Warning"}</b>
                {message}
              </p>
              <p class="dim"><Coded text={advice} /></p>
            </li>
          {:else}
            <li class="ok"><Icon name="tick" /> No alerts.</li>
          {/each}
        </ul>
        <div class="histograms">
          <Histogram title="Turn at compaction" histogram={metrics["compaction.turn_at_compaction"]} />
          <Histogram title="Messages removed" histogram={metrics["compaction.messages_removed"]} />
          <Histogram title="Audit time, in ms" histogram={metrics["compaction.validation.duration_ms"]} />
        </div>
        <table class="latest">
          <caption><h2 class="heading">Latest compactions</h2></caption>
          <thead class="dim">
            <tr>
              {#each ["When", "Project", "Cause", "Turn", "Removed", "Audit"] as name (name)}<th>{name}</th>{/each}
            </tr>
          </thead>
          <tbody>
            {#each latest as past, index (index)}
              <tr>
                <td>{clock(past.at)}</td>
                <td class="cut">
                  {#if live.board?.rows.some((row) => row.id === past.session)}
                    <button class="link blue" onclick={() => go({ view: "session", id: past.session })}>
                      <bdi>{past.project}</bdi>
                    </button>
                  {:else}<bdi>{past.project}</bdi>{/if}
                </td>
                <td>{CAUSES[past.cause]}</td>
                <td>{grouped(past.turn)}</td>
                <td>{grouped(past.messages_removed)}</td>
                <td>
                  <span class={VERDICTS[past.verdict].tone}>{VERDICTS[past.verdict].words}</span>
                  {#if past.restored}<span class="dim">· {past.restored} restored</span>{/if}
                </td>
              </tr>
            {/each}
          </tbody>
        </table>
      {:else if !scanning}
        <p class="empty">No compactions {days || project ? "match" : "yet"}.</p>
      {/if}
    {/snippet}
  </Answer>
</div>

<style>
  select {
    max-width: 200px;
  }
  .tiles,
  .histograms {
    display: grid;
    grid-auto-columns: minmax(0, 1fr);
    grid-auto-flow: column;
    gap: 10px;
    margin-top: 16px;
  }
  .card {
    display: grid;
    align-content: start;
    padding: 10px 14px;
  }
  .card b {
    font-size: 24px;
  }
  .latest {
    width: 100%;
    border-collapse: collapse;
    table-layout: fixed;
  }
  caption,
  th {
    font-size: 12px;
    font-weight: 400;
    text-align: start;
  }
  th:nth-child(4),
  th:nth-child(5) {
    width: 11%;
  }
  th,
  td {
    padding: 6px 8px 6px 0;
    border-bottom: 1px solid var(--line);
  }
</style>
