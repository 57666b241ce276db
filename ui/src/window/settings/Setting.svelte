<script lang="ts">
  import { numberIn } from "../../lib/words";
  import type { Editing, Value } from "./editing.svelte";
  import type { Field } from "./fields";
  import Line from "./Line.svelte";

  /** `save` stands in for saving at once. */
  type Props = { editing: Editing; field: Field; save?: (value: Value) => Promise<void> };
  const { editing, field, save = (value) => editing.set(field.key, value) }: Props = $props();

  const value = $derived(editing.saved(field));
  const error = $derived(editing.error(field));

  /** Whatever comes of it, the control then shows what is saved, unless the user has gone on typing. */
  async function commit(control: HTMLInputElement | HTMLSelectElement): Promise<void> {
    const typed = control.value;
    if (control instanceof HTMLInputElement && control.type === "checkbox") {
      await save(control.checked);
      control.checked = value === true;
      return;
    }
    const entered = typed.trim() === "" ? null : field.unit ? numberIn(typed) : typed;
    if (entered === undefined)
      editing.refuse(field.key, null, `“${typed}” was not saved: expected a number in digits, such as 50 or 200,000.`);
    else await save(entered);
    if (control.value === typed) control.value = String(value ?? "");
  }
</script>

<Line label={field.label} help={field.help} {error}>
  {#snippet children(ids)}
    {#if typeof value === "boolean"}
      <input {...ids} type="checkbox" role="switch" checked={value} onchange={(event) => commit(event.currentTarget)} />
    {:else if field.choices}
      <select {...ids} {value} onchange={(event) => commit(event.currentTarget)}>
        {#each Object.entries(field.choices) as [value, words] (value)}<option {value}>{words}</option>{/each}
      </select>
    {:else}
      <!-- A number field hides text that it cannot read, such as 200,000, and may report no change. -->
      <input
        {...ids}
        type="text"
        inputmode={field.unit ? "decimal" : undefined}
        {value}
        aria-invalid={error !== undefined}
        oninput={() => editing.retype(field)}
        onchange={(event) => commit(event.currentTarget)}
      />
      {#if field.unit}<small class="dim unit">{field.unit}</small>{/if}
    {/if}
  {/snippet}
</Line>

<style>
  [type="text"] {
    width: 138px;
  }
  [inputmode] {
    width: 92px;
    text-align: right;
  }
  .unit {
    width: 54px;
  }
</style>
