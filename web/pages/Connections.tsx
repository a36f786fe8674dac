import { query } from "../state/address.ts";
import { connections } from "../state/server.ts";
import type { ServerStatus } from "../types/openapi.d.ts";
import { Page } from "../ui/Page.tsx";
import { Problem } from "../ui/Problem.tsx";
import { Section } from "../ui/Sections.tsx";
import { Accounts } from "./connections/Accounts.tsx";
import { PROVIDERS } from "./connections/providers.ts";
import { Sources } from "./connections/Sources.tsx";

export function Connections({ status }: { status: ServerStatus }) {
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
          {PROVIDERS.map(({ title, Connect }) => (
            <Section key={title} title={title}>
              <Connect data={data} />
            </Section>
          ))}
          <Section title="Other services">
            <Sources />
          </Section>
        </>
      )}
    </Page>
  );
}
