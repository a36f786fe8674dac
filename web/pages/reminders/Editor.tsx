import { api } from "../../lib/api.ts";
import type { TriggerView } from "../../types/openapi.d.ts";
import { Choice } from "../../ui/Choice.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";

const TEXT = { reminder: "Text", task: "Instructions", script: "Code" };
const MISSED = { once: "Fire once, late", skip: "Skip it", all: "Catch up on each" };

export function Editor({ trigger, close }: { trigger: TriggerView; close: () => void }) {
  const was: Values = {
    payload: trigger.payload,
    start_time: trigger.start?.slice(0, 16) ?? "",
    recurrence_rule: trigger.rule ?? "",
    timezone: trigger.pinned ? trigger.timezone : "",
    if_missed: trigger.if_missed,
    when_mail: trigger.when_mail ?? "",
  };

  // Sends only what changed, so that editing the text does not undo a snooze.
  async function save(values: Values) {
    const changes = Object.entries(values).filter(([name, value]) => value !== was[name]);
    await api("PATCH", `/triggers/${trigger.id}`, Object.fromEntries(changes));
    close();
  }

  return (
    <Form action="Save" submit={save} cancel={close}>
      <Field label={TEXT[trigger.kind]} name="payload" value={was.payload} rows={2} required />
      {trigger.start
        ? (
          <>
            <Field label="Starts" name="start_time" type="datetime-local" value={was.start_time} />
            <Field
              label="Repeats"
              name="recurrence_rule"
              value={was.recurrence_rule}
              rows={1}
              hint="A rule like FREQ=WEEKLY;BYDAY=MO,TH, or blank for once. Or just ask in the chat."
            />
            <Field
              label="Fixed time zone"
              name="timezone"
              value={was.timezone}
              hint="Such as Europe/Berlin. Blank follows you when you travel."
            />
            <Choice
              label="If Gofer was off"
              name="if_missed"
              value={was.if_missed}
              options={MISSED}
            />
          </>
        )
        : <Field label="When mail matches" name="when_mail" value={was.when_mail} required />}
    </Form>
  );
}
