<script lang="ts">
  import type { Snippet } from "svelte";
  import Coded from "../../lib/Coded.svelte";

  /** A setting's name and meaning, then its control, which takes the two ids given to it. */
  type Props = { label: string; help?: string; error?: string; children: Snippet<[Ids]> };
  type Ids = { id: string; "aria-describedby": string };
  const { label, help, error, children }: Props = $props();

  const id = $props.id();
</script>

<div class="spread middle">
  <div class="wrap">
    <label for={id}>{label}</label>
    <small id="{id}-help" class={error ? "critical" : "dim"} role={error ? "alert" : undefined}>
      <Coded text={error ?? help ?? ""} />
    </small>
  </div>
  <div class="buttons">{@render children({ id, "aria-describedby": `${id}-help` })}</div>
</div>

<style>
  small {
    display: block;
  }
</style>
