import { useResource } from "../../lib/resource.ts";
import { calendar } from "../../state/server.ts";
import type { Change } from "../../types/people.ts";

export function Audit() {
  const entries = useResource<{ entries: Change[] }>("/audit", "people").data?.entries ?? [];
  if (!entries.length) return <p class="muted">What admins change is recorded here.</p>;
  return (
    <ul class="card entries">
      {entries.map(({ id, person, text, at }) => (
        <li key={id}>
          <p>
            <bdi>{text}</bdi>
            <br />
            <span class="hint">
              <bdi>{person}</bdi>, {calendar.value.day(at, Date.now())}
            </span>
          </p>
        </li>
      ))}
    </ul>
  );
}
