<script lang="ts">
  import type { Snippet } from "svelte";

  type Props = {
    text: string;
    placeholder: string;
    /** Resolves to whether the pin was kept. */
    pin: (text: string) => Promise<boolean>;
    /** The choice that stands before the field. */
    children: Snippet;
  };
  let { text = $bindable(), placeholder, pin, children }: Props = $props();

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (await pin(text)) text = "";
  }
</script>

<form class="buttons" {onsubmit}>
  {@render children()}
  <input class="grow" dir="auto" required aria-label="New pin" {placeholder} bind:value={text} />
  <button class="button">Pin it</button>
</form>

<style>
  form {
    margin: 6px 0;
  }
</style>
