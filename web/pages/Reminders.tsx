import { useSignal } from "@preact/signals";
import { api } from "../lib/api.ts";
import { useAction } from "../lib/useAction.ts";
import { thisMinute } from "../state/clock.ts";
import { draft } from "../state/outbox.ts";
import { calendar, triggers } from "../state/server.ts";
import type { Status, Trigger } from "../types.ts";
import { Confirm } from "../ui/Confirm.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Page } from "../ui/Page.tsx";
import { Problem } from "../ui/Problem.tsx";

const RANK: Record<Trigger["status"], number> = { active: 0, paused: 1, completed: 2 };

function soonestFirst(a: Trigger, b: Trigger): number {
  const due = ({ next_trigger }: Trigger) => next_trigger ? Date.parse(next_trigger) : 0;
  return RANK[a.status] - RANK[b.status] || due(a) - due(b);
}

export function Reminders({ status }: { status: Status }) {
  const list = triggers.data.value?.triggers.toSorted(soonestFirst);
  return (
    <Page title="Reminders" lead={`Times are in ${status.timezone.replaceAll("_", " ")}.`}>
      <Problem text={triggers.error.value} retry={triggers.load} />
      {list?.length === 0 && <NoneYet />}
      {!!list?.length && (
        <ul class="card triggers">
          {list.map((trigger) => <Row key={trigger.id} trigger={trigger} />)}
        </ul>
      )}
    </Page>
  );
}

function NoneYet() {
  function begin() {
    draft.value ||= "Remind me to ";
    location.hash = "#/";
  }

  return (
    <div class="empty">
      <span class="medallion">
        <Icon name="bell" />
      </span>
      <h2>Nothing to remember yet</h2>
      <p>Ask in your own words, like “remind me to water the plants every Sunday at 10”.</p>
      <button type="button" class="button primary" onClick={begin}>Set a reminder</button>
    </div>
  );
}

function Row({ trigger }: { trigger: Trigger }) {
  const { busy, error, run } = useAction();
  const confirming = useSignal(false);
  const paused = trigger.status === "paused";
  const verb = paused ? "Resume" : "Pause";

  const change = (method: "PATCH" | "DELETE", body?: object) =>
    run(async () => {
      await api(method, `/triggers/${encodeURIComponent(trigger.id)}`, body);
      await triggers.load();
    });

  function answered(confirmed: boolean) {
    confirming.value = false;
    if (confirmed) change("DELETE");
  }

  return (
    <li class={trigger.status}>
      <div class="about">
        <p class="when">
          {when(trigger)} {trigger.kind === "task" && <span class="tag">task</span>}
        </p>
        <p class="plain what" dir="auto">{trigger.payload}</p>
        <p class="hint">{trigger.description}</p>
        <Problem text={error} />
      </div>
      <div class="row">
        {trigger.status !== "completed" && (
          <button
            type="button"
            class="button small"
            aria-label={`${verb} ${trigger.payload}`}
            aria-disabled={busy}
            onClick={() => change("PATCH", { status: paused ? "active" : "paused" })}
          >
            <Icon name={paused ? "play" : "pause"} />
            {verb}
          </button>
        )}
        <button
          type="button"
          class="button small"
          aria-label={`Delete ${trigger.payload}`}
          onClick={() => confirming.value = true}
        >
          <Icon name="trash" />Delete
        </button>
      </div>
      {confirming.value && (
        <Confirm question={`Delete this ${trigger.kind}?`} action="Delete" onAnswer={answered}>
          <p class="plain muted" dir="auto">{trigger.payload}</p>
        </Confirm>
      )}
    </li>
  );
}

function when({ status, next_trigger }: Trigger): string {
  if (status === "paused") return "Paused";
  if (status === "completed" || !next_trigger) return "Finished";
  return calendar.value.dayAndTime(next_trigger, thisMinute.value);
}
