import { Calendars } from "../calendars/Calendars.tsx";
import { query } from "../state/address.ts";
import { connections } from "../state/server.ts";
import type { Status } from "../types.ts";
import { Page } from "../ui/Page.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Accounts } from "./connections/Accounts.tsx";
import { Google } from "./connections/Google.tsx";
import { Imap } from "./connections/Imap.tsx";
import { Sources } from "./connections/Sources.tsx";

export function Connections({ status }: { status: Status }) {
  const data = connections.data.value;
  const problem = query.value.get("problem");
  return (
    <Page title="Connections" lead="Gofer reads and drafts. Only you can send.">
      <Problem text={connections.error.value} retry={connections.load} />
      <Problem text={problem ?? ""} />
      {!!data?.connections.length && <Accounts accounts={data.connections} />}
      {status.demo && <p class="muted">The demo has a sample mailbox, and connects no other.</p>}
      {data && !status.demo && (
        <>
          <section class="setting">
            <h2>Google</h2>
            <Google data={data} />
          </section>
          <section class="setting">
            <h2>Any mailbox</h2>
            <Imap />
          </section>
          <section class="setting">
            <h2>Any calendar</h2>
            <Calendars />
          </section>
          <section class="setting">
            <h2>Other services</h2>
            <Sources />
          </section>
        </>
      )}
    </Page>
  );
}
