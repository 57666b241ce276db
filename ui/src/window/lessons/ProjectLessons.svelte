<script lang="ts">
  import type { Change, Lesson } from "../../ipc";
  import { act, call, live } from "../../lib/app.svelte";
  import { ago, counted, dotted } from "../../lib/words";
  import Answer from "../Answer.svelte";
  import Dialog from "../Dialog.svelte";
  import { Query } from "../query.svelte";
  import Text from "../Text.svelte";

  const { folder }: { folder: string } = $props();

  const lessons = new Query(() => call("lessons", { folder }));
  /** The lesson that is about to be added to the instruction file, with the change. */
  let adding = $state.raw<{ lesson: string; change: Change }>();
  /** What the last press did. A dismissal can be undone. */
  let done = $state.raw<{ text: string; dismissed?: string }>();

  async function finish(succeeded: boolean, outcome: typeof done): Promise<boolean> {
    if (succeeded) done = outcome;
    await lessons.refresh();
    return succeeded;
  }

  const pin = async ({ id }: Lesson) =>
    finish(await act("pin_lesson", { folder, lesson: id }), { text: "Pinned for every session of this project." });
  const dismiss = async ({ id }: Lesson) =>
    finish(await act("dismiss_lesson", { folder, lesson: id }), { text: "Dismissed.", dismissed: id });
  const undo = async (lesson: string) => finish(await act("reopen_lesson", { folder, lesson }), undefined);
  const add = async (lesson: string, path: string) =>
    finish(await act("promote_lesson", { folder, lesson, apply: true }), { text: `Added to ${path}` });
  const preview = ({ id: lesson }: Lesson) =>
    live.attempt(
      async () => (adding = { lesson, change: await call("promote_lesson", { folder, lesson, apply: false }) }),
    );
</script>

<Answer query={lessons}>
  {#snippet children(lessons)}
    {#if lessons.length}
      <ul class="rows card">
        {#each lessons as lesson (lesson.id)}
          <li class="stack">
            {#if lesson.kind === "error"}
              <code class="wrap critical">{lesson.text}</code>
              <dl class="wrap">
                <dt class="dim">Failed</dt>
                <dd><code>{lesson.failed}</code></dd>
                <dt class="dim">Worked</dt>
                <dd><code>{lesson.worked}</code></dd>
              </dl>
            {:else}
              <p class="wrap" dir="auto">“{lesson.text}”</p>
            {/if}
            <div class="spread middle">
              <small class="dim">
                {dotted(counted(lesson.sessions, "session"), lesson.at && ago(lesson.at, live.now))}
              </small>
              <div class="buttons">
                <button class="button" onclick={() => pin(lesson)}>Pin</button>
                <button class="button" onclick={() => preview(lesson)}>Add to instructions…</button>
                <button class="button" onclick={() => dismiss(lesson)}>Dismiss</button>
              </div>
            </div>
          </li>
        {/each}
      </ul>
    {:else}
      <p class="empty">Nothing keeps coming back here.</p>
    {/if}
  {/snippet}
</Answer>
<p class="dim wrap outcome" role="status">
  {done?.text}
  {#if done?.dismissed}
    {const { dismissed } = $derived(done)}
    <button class="link blue" onclick={() => dismissed && undo(dismissed)}>Undo</button>
  {/if}
</p>
{#if adding}
  {const { lesson, change } = $derived(adding)}
  <Dialog
    title="Add this to the instruction file"
    action={{ label: "Add", run: () => add(lesson, change.path) }}
    onclose={() => (adding = undefined)}
  >
    <p class="dim wrap">Every session in this project will read it. {change.path}</p>
    <Text label="The change" text={change.diff} diff />
  </Dialog>
{/if}

<style>
  li > code {
    display: block;
  }
  dl {
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    align-items: baseline;
    gap: 2px 12px;
  }
  .outcome {
    margin-top: 10px;
  }
</style>
