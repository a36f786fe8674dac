import { Page } from "../ui/Page.tsx";
import { Sections } from "../ui/Sections.tsx";
import { Facts } from "./memory/Facts.tsx";
import { Forget } from "./memory/Forget.tsx";
import { YourData } from "./memory/YourData.tsx";
import { Search } from "./memory/Search.tsx";

const PARTS = { Facts, Search, Forget, "Your data": YourData };

export function Memory() {
  return (
    <Page title="Memory" lead="Gofer keeps everything until you say otherwise.">
      <Sections parts={PARTS} />
    </Page>
  );
}
