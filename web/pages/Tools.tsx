import { Page } from "../ui/Page.tsx";
import { Sections } from "../ui/Sections.tsx";
import { Clients } from "./tools/Clients.tsx";
import { Executors } from "./tools/Executors.tsx";
import { ToolSearch } from "./tools/ToolSearch.tsx";
import { Policies } from "./tools/Policies.tsx";
import { Packages } from "./tools/Packages.tsx";
import { Remotes } from "./tools/Remotes.tsx";
import { SavedTools } from "./tools/SavedTools.tsx";
import { Skills } from "./tools/Skills.tsx";

const PARTS = {
  Find: ToolSearch,
  Policies,
  "Saved tools": SavedTools,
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
