import { Page } from "../ui/Page.tsx";
import { Sections } from "../ui/Sections.tsx";
import { Audit } from "./people/Audit.tsx";
import { Members } from "./people/Members.tsx";
import { Workspaces } from "./people/Workspaces.tsx";

const PARTS = { Members, Workspaces, Changes: Audit };

export function People() {
  return (
    <Page title="People" lead="Each has a Gofer of their own here, which no admin can read.">
      <Sections parts={PARTS} />
    </Page>
  );
}
