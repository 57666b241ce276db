<script lang="ts">
  import Coded from "../../lib/Coded.svelte";

  /** What an agent wrote, with its headings, bold words, tables and code set as such. Everything else stays as it was typed. */
  const { text }: { text: string } = $props();

  const FENCED = /^```.*\n([^]*?)\n```$\n?/m;
  const TABLE = /^(\|.*\n\|[-:| ]+(?:\n\|.*)*)$\n?/m;
  /** Code comes first, so that stars inside it stay. */
  const MARKED = /(`[^`\n]+`|^#{1,6} .+$|\*\*[^*\n]+\*\*)/m;

  const unmarked = (piece: string): string => (piece.startsWith("#") ? piece.replace(/^#+ /, "") : piece.slice(2, -2));

  /** Pads each cell to the width of its column. The second row is the rule under the headings. */
  function aligned(table: string): string {
    const cells = (line: string): string[] => line.replace(/^\||\|\s*$/g, "").split("|");
    const rows = table.split("\n").map((line, at) => cells(line).map((cell) => (at === 1 ? "" : cell.trim())));
    const widths: number[] = [];
    for (const row of rows)
      row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
    const padded = (row: string[], at: number) =>
      row.map((cell, column) => cell.padEnd(widths[column] ?? 0, at === 1 ? "-" : " "));
    return rows.map((row, at) => padded(row, at).join(" | ")).join("\n");
  }
</script>

{#each text.split(FENCED) as block, place (place)}
  {#if place % 2}
    <pre>{block}</pre>
  {:else}
    {#each block.split(TABLE) as part, at (at)}
      {#if at % 2}
        <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard must be able to scroll it) -->
        <pre class="table" role="group" aria-label="Table" tabindex="0">{aligned(part)}</pre>
      {:else}
        {#each part.split(MARKED) as piece, index (index)}
          {#if index % 2 === 0}{piece}{:else if piece.startsWith("`")}<Coded text={piece} />{:else}<b>
              <Coded text={unmarked(piece)} />
            </b>{/if}
        {/each}
      {/if}
    {/each}
  {/if}
{/each}

<style>
  pre {
    margin: 2px 0;
    padding: 6px 10px;
    border-radius: 6px;
    background: var(--soft);
    white-space: inherit;
  }
  .table {
    overflow-x: auto;
    white-space: pre;
  }
</style>
