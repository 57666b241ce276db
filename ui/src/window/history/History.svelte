<script lang="ts">
  import type { Metrics, Problem, Route } from "../../ipc";
  import { call, live } from "../../lib/app.svelte";
  import Icon from "../../lib/Icon.svelte";
  import Problems from "../../lib/Problems.svelte";
  import { RECORD } from "../../lib/session";
  import { clock, counted, dotted, grouped } from "../../lib/words";
  import Answer from "../Answer.svelte";
  import { Query } from "../query.svelte";
  import { CAUSES, VERDICTS } from "../session/kinds";
  import Histogram from "./Histogram.svelte";
  import Scanning from "./Scanning.svelte";

  const { go }: { go: (route: Route) => void } = $props();

  let days = $state<number | null>(null);
  let project = $state<string | null>(null);

  /** The transcripts that could not be read. The app reads new compactions by itself from here on. */
  let unread = $state.raw<Problem[]>();
  void live.attempt(() =>
    call("update_history")
      .then((problems) => (unread = problems))
      .finally(() => (unread ??= [])),
  );
  const scanning = $derived(Boolean(live.viewModel?.scan) || !unread);
  const stats = new Query(
    () => call("stats", { days, project }),
    () => [days, project, scanning],
  );

  function tiles(metrics: Metrics): [figure: string, label: string, detail: string][] {
    const passed = metrics["compaction.validation.passed"];
    const failed = metrics["compaction.validation.failed"];
    const given = metrics["compaction.given_back"];
    const missed = metrics["compaction.not_given_back"];
    const share = (part: number): string => (Number.isNaN(part) ? "–" : `${Math.round(100 * part)}%`);
    const causes = dotted(
      `${metrics["compaction.automatic"]} automatic`,
      `${metrics["compaction.manual"]} manual`,
      metrics["compaction.autopilot"] > 0 && `${metrics["compaction.autopilot"]} by autopilot`,
      metrics["compaction.instant"] > 0 && `${metrics["compaction.instant"]} in an instant`,
    );
    const sessions = `${grouped(metrics["sessions.compacted"])} of ${grouped(metrics["sessions.total"])}`;
    return [
      [grouped(metrics["compaction.detected"]), "Compactions", causes],
      [share(given / (given + missed)), "Given back", `${given} given back · ${missed} not`],
      [share(metrics["sessions.compacted_share"]), "Sessions compacted", sessions],
      [share(passed / (passed + failed)), "Passed the audit", `${passed} passed · ${failed} failed`],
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
  <Problems problems={unread ?? []} />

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
          {#each alerts as { level, message, advice_in_app, about_hooks, is_guess, setting } (setting)}
            <li>
              <p>
                {#if is_guess}
                  <b class="dim">Note</b>
                {:else}
                  <b class={level}><Icon name="alert" /> {level === "critical" ? "Critical" : "Warning"}</b>
                {/if}
                {message}
              </p>
              <div class="spread middle">
                <p class="dim">{advice_in_app}</p>
                {#if about_hooks}
                  <button class="button" onclick={() => go({ view: "settings", section: "hooks" })}>
                    See the hooks
                  </button>
                {/if}
              </div>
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
          <caption><h2 class="heading">Every compaction</h2></caption>
          <thead class="dim">
            <tr>
              {#each ["When", "Project", "Cause", "Turn", "Removed", "Record", "Summary"] as name (name)}<th>
                  {name}
                </th>{/each}
            </tr>
          </thead>
          <tbody>
            {#each latest as past, index (index)}
              {const record = $derived(
                past.given_back === null ? undefined : RECORD[past.given_back ? "given_back" : "not_given_back"],
              )}
              <tr class={["past", { explained: past.autopilot }]}>
                <td>
                  <button
                    class="link blue"
                    onclick={() => go({ view: "compaction", id: past.session, line: past.line })}
                  >
                    {clock(past.at)}
                  </button>
                </td>
                <td class="cut"><bdi>{past.project}</bdi></td>
                <td>{past.by_autopilot ? "autopilot" : CAUSES[past.cause]}{past.instant ? ", instant" : ""}</td>
                <td>{grouped(past.turn)}</td>
                <td>{grouped(past.messages_removed)}</td>
                <td class={record?.tone ?? "dim"}>{record?.text ?? "not known"}</td>
                <td class="dim">{VERDICTS[past.verdict]}</td>
              </tr>
              {#if past.autopilot}<tr>
                  <td class="dim why wrap" colspan="7"><small>{past.autopilot}</small></td>
                </tr>{/if}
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
    grid-template-columns: repeat(auto-fit, minmax(170px, 1fr));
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
  }
  caption,
  th {
    font-size: 12px;
    font-weight: 400;
    text-align: start;
  }
  /* The project's name takes the room that the other columns leave. */
  td.cut {
    width: 25%;
    max-width: 0;
  }
  th,
  td {
    padding: 6px 8px 6px 0;
    border-bottom: 1px solid var(--line);
  }
  /* The link covers its row. */
  .past {
    position: relative;
    transform: scale(1);
  }
  .past:hover {
    background: var(--side);
  }
  .past button::after {
    content: "";
    position: absolute;
    inset: 0;
  }
  .explained td {
    padding-bottom: 0;
    border-bottom: 0;
  }
  .why {
    padding-top: 0;
  }
</style>
