import { API } from "../lib/api.ts";
import { Feed } from "./Feed.tsx";
import { Import } from "./Import.tsx";

export function ImportExport() {
  return (
    <details class="fold">
      <summary>Import, export and calendar feed</summary>
      <div class="stack">
        <Import />
        <div class="row actions">
          <a class="button" href={`${API}/calendar/export`} download>Download as .ics</a>
        </div>
        <Feed />
      </div>
    </details>
  );
}
