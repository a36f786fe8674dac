import { useSignal } from "@preact/signals";
import { useId } from "preact/hooks";
import { api } from "../lib/api.ts";
import { useAction } from "../lib/useAction.ts";
import type { CalendarImported } from "../types/openapi.d.ts";
import { Problem } from "../ui/Problem.tsx";
import { Remarks } from "./Remarks.tsx";

const MAX_BYTES = 4_000_000;

/** The file goes as it is, since only the server can tell its encoding. */
function upload(file: File): Promise<CalendarImported> {
  if (file.size > MAX_BYTES) {
    throw new Error("That file is over 4 MB. Import it with “gofer triggers import”.");
  }
  return api("POST", "/calendar/import", file);
}

export function Import() {
  const id = useId();
  const { busy, error, run } = useAction();
  const report = useSignal<CalendarImported | null>(null);

  function chosen(input: HTMLInputElement) {
    const file = input.files?.[0];
    input.value = ""; // This lets the same file be chosen again.
    if (!file) return;
    report.value = null;
    run(async () => report.value = await upload(file));
  }

  const { summary = "", problems = [], remarks = [] } = report.value ?? {};
  return (
    <div class="field">
      <label for={id}>Make reminders from an .ics file</label>
      <input
        id={id}
        type="file"
        accept=".ics,.ical,text/calendar"
        disabled={busy}
        onChange={(event) => chosen(event.currentTarget)}
      />
      <p class="hint" role="status">{busy ? "Importing…" : summary}</p>
      <Remarks lines={[...problems.map((problem) => `Left out ${problem}`), ...remarks]} />
      <Problem text={error} />
    </div>
  );
}
