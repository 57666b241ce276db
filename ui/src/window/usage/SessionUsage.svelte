<script lang="ts">
  import { call } from "../../lib/app.svelte";
  import Answer from "../Answer.svelte";
  import { Query } from "../query.svelte";
  import Usage from "./Usage.svelte";

  /** `progress` changes when the session has grown. */
  const { session, progress }: { session: string; progress: string } = $props();

  const usage = new Query(
    () => call("usage", { session }),
    () => progress,
  );
</script>

<Answer query={usage}>
  {#snippet children(usage)}<Usage {usage} />{/snippet}
</Answer>
