<script lang="ts">
  import type { Audit, ChartDrop, Point, RecordState, Row, Timeline } from "../../ipc";
  import { RECORD, recordState } from "../../lib/session";
  import { clock, counted, dotted, grouped, shortTokens } from "../../lib/words";

  type Props = { row: Row; timeline: Timeline; audits: Audit[]; onpick: (line: number) => void };
  const { row, timeline, audits, onpick }: Props = $props();

  const [HEIGHT, LEFT, TOP, FLOOR] = [168, 42, 12, 146];
  /** The room that a time on the axis needs. One at an end lies wholly to one side of its point. */
  const room = (at: string): number => Math.max(88, 10 * clock(at).length);
  const TONES: Record<RecordState, string> = { given_back: "ok-fill", not_given_back: "critical-fill", due: "edge" };

  let width = $state(0);
  let pointed = $state.raw<Point>();

  const points = $derived(timeline.points);
  const first = $derived(points[0]?.turn ?? 0);
  const turns = $derived(Math.max((points.at(-1)?.turn ?? 0) - first, 1));
  const most = $derived(Math.max(row.trigger, ...points.map((point) => point.tokens)));
  const x = (turn: number): number => LEFT + ((turn - first) / turns) * (width - LEFT - 8);
  const y = (tokens: number): number => FLOOR - (tokens / most) * (FLOOR - TOP);
  const line = $derived(points.map((point) => `${x(point.turn).toFixed(1)},${y(point.tokens).toFixed(1)}`).join(" "));

  /** The two ends, each compaction, then the quarters, as far as there is room. */
  const times = $derived.by(() => {
    const quarters = [2, 1, 3].map((quarter) => points[Math.floor((points.length * quarter) / 4)]);
    const kept: (Point & { at: string })[] = [];
    for (const point of [points[0], ...timeline.drops.map((drop) => drop.before), points.at(-1), ...quarters]) {
      if (point?.at && kept.every((other) => Math.abs(x(other.turn) - x(point.turn)) > room(other.at))) {
        kept.push({ ...point, at: point.at });
      }
    }
    return kept;
  });

  const anchor = (left: number, margin: number): string =>
    left < LEFT + 30 ? "start" : left > width - margin ? "end" : "middle";
  const fate = (drop: ChartDrop) =>
    audits.filter((audit) => audit.line === drop.line).map((audit) => recordState(audit, audits, row))[0];
  const reading = (point: Point): string =>
    dotted(shortTokens(point.tokens), `turn ${grouped(point.turn)}`, point.at && clock(point.at));

  function onpointermove(event: PointerEvent & { currentTarget: Element }): void {
    const left = event.currentTarget.getBoundingClientRect().left;
    const away = (point: Point): number => Math.abs(left + x(point.turn) - event.clientX);
    pointed = points.reduce((nearest, point) => (away(point) < away(nearest) ? point : nearest));
  }
</script>

<div class="chart" bind:clientWidth={width} style:height="{HEIGHT}px">
  {#if !points.length}
    <p class="empty">The chart starts with the first reply.</p>
  {:else if width}
    <svg
      {width}
      height={HEIGHT}
      role="img"
      aria-label="Context over {counted(turns, 'turn')}: now {row.fill}, {counted(timeline.drops.length, 'compaction')}"
      {onpointermove}
      onpointerleave={() => (pointed = undefined)}
    >
      <rect x={LEFT} y={y(row.trigger)} width={width - LEFT} height={Math.max(y(row.warning_at) - y(row.trigger), 0)} />
      <polygon points="{LEFT},{FLOOR} {line} {x(points.at(-1)?.turn ?? 0)},{FLOOR}" />
      <line class="floor" x1={LEFT} x2={width} y1={FLOOR + 0.5} y2={FLOOR + 0.5} />
      <line class="trigger" x1={LEFT} x2={width} y1={y(row.trigger)} y2={y(row.trigger)} />
      <polyline points={line} />
      {#each y(0) - y(row.trigger) > 60 ? [0, row.trigger / 2, row.trigger] : [row.trigger, most] as tokens, index (index)}
        <text x={LEFT - 8} y={y(tokens) + 4} text-anchor="end">{shortTokens(tokens)}</text>
      {/each}
      {#each times as { turn, at } (turn)}
        <text x={x(turn)} y={HEIGHT - 5} text-anchor={anchor(x(turn), room(at) / 3)}>{clock(at)}</text>
      {/each}
      {#if pointed}<circle cx={x(pointed.turn)} cy={y(pointed.tokens)} r="3.5" />{/if}
    </svg>
    {#each timeline.drops as drop (drop.line)}
      {const state = $derived(fate(drop))}
      {const name = $derived(`Compaction at ${reading(drop.before)}${state ? `: ${RECORD[state].text}` : ""}`)}
      <!-- The keyboard chooses from the list under the chart. -->
      <button
        class="drop {state}"
        tabindex="-1"
        style:left="{x(drop.before.turn)}px"
        style:top="{y(drop.before.tokens)}px"
        style:color="var(--{TONES[state ?? 'due']})"
        title={name}
        aria-label={name}
        onclick={() => onpick(drop.line)}
      ></button>
    {/each}
    {#if pointed}
      <small
        class="reading"
        style:left="{Math.min(Math.max(x(pointed.turn), 130), width - 100)}px"
        style:top="{y(pointed.tokens) + (y(pointed.tokens) < 50 ? 14 : -34)}px"
      >
        {reading(pointed)}
      </small>
    {/if}
  {/if}
</div>

<style>
  .chart {
    position: relative;
  }
  svg,
  .drop,
  .reading {
    position: absolute;
  }
  rect {
    fill: var(--warning-fill);
    opacity: 0.13;
  }
  polygon {
    fill: var(--blue);
    opacity: 0.1;
  }
  polyline {
    fill: none;
    stroke: var(--blue);
    stroke-width: 1.6;
    stroke-linejoin: round;
  }
  circle {
    fill: var(--blue);
  }
  text {
    fill: var(--dim);
    font-size: 11px;
  }
  .floor {
    stroke: var(--line);
  }
  .trigger {
    stroke: var(--critical-fill);
    stroke-dasharray: 4 3;
  }
  .drop {
    display: grid;
    place-content: center;
    width: 24px;
    height: 24px;
    margin: -12px;
  }
  .drop::after {
    content: "";
    width: 10px;
    height: 10px;
    border-radius: 50%;
    background: currentColor;
    box-shadow: 0 0 0 1.5px var(--bg);
  }
  .not_given_back::after {
    border-radius: 2px;
    rotate: 45deg;
  }
  .reading {
    padding: 2px 8px;
    border-radius: 6px;
    background: var(--ink);
    color: var(--bg);
    white-space: nowrap;
    translate: -50%;
    pointer-events: none;
  }
</style>
