import { Page } from "../ui/Page.tsx";
import { Sections } from "../ui/Sections.tsx";
import { Audit } from "./people/Audit.tsx";
import { Members } from "./people/Members.tsx";
import { Workspaces } from "./people/Workspaces.tsx";

const PARTS = { Members, Workspaces, Changes: Audit };

export function People() {
  return (
    <Page
      title="People"
      lead="Each has a private Gofer here, and is told if an admin makes a link into it."
    >
      <Sections parts={PARTS} />
    </Page>
  );
}
