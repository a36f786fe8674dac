import { Page } from "../ui/Page.tsx";
import { History } from "./activity/History.tsx";
import { Spending } from "./activity/Spending.tsx";

export function Activity() {
  return (
    <Page title="Activity" lead="What Gofer did, and what it cost.">
      <Spending />
      <History />
    </Page>
  );
}
