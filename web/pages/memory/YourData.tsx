import { useSignal } from "@preact/signals";
import { API, api } from "../../lib/api.ts";
import { useAction } from "../../lib/useAction.ts";
import { Confirm } from "../../ui/Confirm.tsx";
import { Problem } from "../../ui/Problem.tsx";

export function YourData() {
  const asking = useSignal(false);
  const { error, run } = useAction();

  function answered(confirmed: boolean) {
    asking.value = false;
    if (confirmed) run(() => api("DELETE", "/chat/history").then(() => location.hash = "#/"));
  }

  return (
    <>
      <p class="muted">
        The export is XML, JSON and iCalendar. For a copy that Gofer can restore, run{" "}
        <code>gofer backup</code>.
      </p>
      <div class="row actions">
        <a class="button" href={`${API}/export`} download>Export everything</a>
        <button type="button" class="button" onClick={() => asking.value = true}>
          Clear the chat
        </button>
        <Problem text={error} />
      </div>
      {asking.value && (
        <Confirm question="Clear the chat for good?" action="Clear" onAnswer={answered}>
          <p class="muted">Reminders, facts, open cards and the agents’ own logs stay.</p>
        </Confirm>
      )}
    </>
  );
}
