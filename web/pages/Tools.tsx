import { Page } from "../ui/Page.tsx";
import { Sections } from "../ui/Sections.tsx";
import { Clients } from "./tools/Clients.tsx";
import { Find } from "./tools/Find.tsx";
import { Policies } from "./tools/Policies.tsx";

const PARTS = { Find, Policies, "Other apps": Clients };

export function Tools() {
  return (
    <Page title="Tools" lead="What Gofer can do, and when it asks you first.">
      <Sections parts={PARTS} />
    </Page>
  );
}
