import { useSignal } from "@preact/signals";
import { api } from "../lib/api.ts";
import type { AccountProvider } from "../pages/connections/providers.ts";
import { Field } from "../ui/Field.tsx";
import { Form, type Values } from "../ui/Form.tsx";
import { Remarks } from "./Remarks.tsx";

export const subscriptionProvider: AccountProvider = {
  title: "Any calendar",
  Connect: Subscribe,
  kinds: { ics: "Subscribed calendar" },
};

function Subscribe() {
  const problems = useSignal<string[]>([]);

  async function subscribe({ name, url }: Values) {
    problems.value = [];
    const answer = await api("POST", "/calendar/subscriptions", { name, url });
    problems.value = answer.problems;
  }

  return (
    <details class="fold">
      <summary>Subscribe to a calendar’s address</summary>
      <Form action="Subscribe" submit={subscribe} done="Subscribed.">
        <Field label="Calendar name" name="name" hint="Such as Work or Family." required />
        <Field
          label="Calendar address"
          name="url"
          type="url"
          hint="The .ics or webcal:// link that your calendar app shares. Gofer only reads it."
          required
        />
        <Remarks lines={problems.value.map((problem) => `Left out ${problem}`)} />
      </Form>
    </details>
  );
}
