<script lang="ts">
  import { toHtml } from "./markdown";

  /** What an agent wrote, with a search's `terms` marked. */
  const { text, terms }: { text: string; terms: string[] } = $props();
</script>

<!-- eslint-disable-next-line svelte/no-at-html-tags -- `toHtml` escapes all of the text. -->
<div class="prose">{@html toHtml(text, terms)}</div>

<style>
  .prose {
    white-space: normal;
  }
  .prose :global {
    p,
    pre,
    ul,
    ol,
    table,
    blockquote {
      margin: 6px 0;
      unicode-bidi: plaintext;
    }
    > :first-child {
      margin-top: 0;
    }
    > :last-child {
      margin-bottom: 0;
    }
    pre {
      padding: 6px 10px;
      border-radius: 6px;
      background: var(--soft);
      white-space: pre-wrap;
    }
    ul,
    ol {
      padding-inline-start: 22px;
      list-style: revert;
    }
    blockquote {
      padding-inline-start: 10px;
      border-inline-start: 2px solid var(--line);
    }
    table {
      width: auto;
      border-collapse: collapse;
    }
    th,
    td {
      padding: 3px 10px;
      border: 1px solid var(--line);
      text-align: start;
      white-space: normal;
    }
    hr {
      border: 0;
      border-top: 1px solid var(--line);
    }
  }
</style>
