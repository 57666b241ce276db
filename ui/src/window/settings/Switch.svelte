<script lang="ts">
  import { act, live } from "../../lib/app.svelte";
  import Line from "./Line.svelte";

  const { name }: { name: keyof typeof WORDS } = $props();

  const WORDS = {
    login: { label: "Launch at login", help: "Start in the tray, with no window." },
    popout: { label: "Popout", help: "A small round gauge that stays above other windows." },
  };
  const on = $derived(live.viewModel?.switches[name] ?? false);

  async function flip(box: HTMLInputElement): Promise<void> {
    if (!(await act("flip", { switch: name, on: box.checked }))) box.checked = on;
  }
</script>

<Line {...WORDS[name]}>
  {#snippet children(ids)}
    <input {...ids} type="checkbox" role="switch" checked={on} onchange={(event) => flip(event.currentTarget)} />
  {/snippet}
</Line>
