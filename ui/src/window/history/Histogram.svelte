<script lang="ts">
  import type { Histogram } from "../../ipc";
  import { grouped } from "../../lib/words";

  const { title, histogram }: { title: string; histogram: Histogram } = $props();

  const most = $derived(Math.max(...histogram.buckets.map((bucket) => bucket.count), 1));
  const figure = (value: number | null): string => (value === null ? "–" : grouped(Math.round(value)));
  const bound = (upTo: number | null): string => (upTo === null ? "more" : `≤ ${grouped(upTo)}`);
</script>

<table>
  <caption>
    <h2>{title}</h2>
    <small class="dim">Median {figure(histogram.p50)} · 95% up to {figure(histogram.p95)}</small>
  </caption>
  <tbody>
    {#each histogram.buckets as { up_to, count } (up_to)}
      <tr>
        <th scope="row" class="dim">{bound(up_to)}</th>
        <td>
          {#if count}<span style:width="{(75 * count) / most}%"></span>{grouped(count)}{:else}<i class="unseen">
              0
            </i>{/if}
        </td>
      </tr>
    {/each}
  </tbody>
</table>

<style>
  table {
    width: 100%;
    border-collapse: collapse;
    font-size: 11px;
  }
  caption {
    margin-bottom: 6px;
    font-size: 13px;
    text-align: start;
  }
  th {
    width: 52px;
    padding: 0 8px 0 0;
    border-right: 1px solid var(--line);
    font-weight: 400;
    text-align: right;
    white-space: nowrap;
  }
  td {
    padding: 0;
  }
  span {
    display: inline-block;
    height: 8px;
    margin-right: 5px;
    border-radius: 0 3px 3px 0;
    background: var(--blue);
  }
</style>
