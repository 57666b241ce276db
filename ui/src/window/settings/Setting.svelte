<script lang="ts">
  import type { Config } from "../../ipc";
  import { call } from "../../lib/app.svelte";
  import { changes } from "../query.svelte";
  import type { Field } from "./fields";
  import Line from "./Line.svelte";

  const { config, field }: { config: Config; field: Field } = $props();

  type Value = boolean | number | string | null;
  const value = $derived(field.key.split(".").reduce<unknown>((table, key) => Object(table)[key], config) as Value);
  let error = $state<string>();

  /** A refused value stays in its field, with the reason beside it. */
  async function set(value: Value): Promise<void> {
    error = await call("set_config", { key: field.key, value }).then(() => undefined, String);
    changes.made += 1;
  }

  function typed(input: HTMLInputElement): void {
    if (input.validity.badInput) error = "This is not a number.";
    else void set(input.value === "" ? null : field.unit ? input.valueAsNumber : input.value);
  }
</script>

<Line label={field.label} help={field.help} {error}>
  {#snippet children(ids)}
    {#if typeof value === "boolean"}
      <input
        {...ids}
        type="checkbox"
        role="switch"
        checked={value}
        onchange={(event) => set(event.currentTarget.checked)}
      />
    {:else if field.choices}
      <select {...ids} {value} onchange={(event) => set(event.currentTarget.value)}>
        {#each Object.entries(field.choices) as [value, words] (value)}<option {value}>{words}</option>{/each}
      </select>
    {:else}
      <input
        {...ids}
        type={field.unit ? "number" : "text"}
        step={field.unit && "any"}
        {value}
        aria-invalid={error !== undefined}
        onchange={(event) => typed(event.currentTarget)}
      />
      {#if field.unit}<small class="dim unit">{field.unit}</small>{/if}
    {/if}
  {/snippet}
</Line>

<style>
  [type="number"] {
    width: 92px;
    text-align: right;
  }
  [type="text"] {
    width: 138px;
  }
  .unit {
    width: 54px;
  }
</style>
