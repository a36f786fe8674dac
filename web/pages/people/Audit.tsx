import { useResource } from "../../lib/resource.ts";
import { calendar } from "../../state/server.ts";

export function Audit() {
  const entries = useResource("/audit", "people").data?.entries ?? [];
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
