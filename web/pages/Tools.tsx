import { Page } from "../ui/Page.tsx";
import { Sections } from "../ui/Sections.tsx";
import { Clients } from "./tools/Clients.tsx";
import { Executors } from "./tools/Executors.tsx";
import { Find } from "./tools/Find.tsx";
import { Policies } from "./tools/Policies.tsx";
import { Packages } from "./tools/Packages.tsx";
import { Remotes } from "./tools/Remotes.tsx";
import { Saved } from "./tools/Saved.tsx";
import { Skills } from "./tools/Skills.tsx";

const PARTS = {
  Find,
  Policies,
  "Saved tools": Saved,
  Packages,
  Skills,
  "Other apps": Clients,
  "Other Gofers": Remotes,
};

export function Tools() {
  return (
    <Page title="Tools" lead="What Gofer can do, and when it asks you first.">
      <Sections parts={PARTS} />
      <Executors />
    </Page>
  );
}
