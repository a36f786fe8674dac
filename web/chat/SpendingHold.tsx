import { api } from "../lib/api.ts";
import { useResource } from "../lib/resource.ts";
import { Action } from "../ui/Action.tsx";

const NAMED = 3;

/** A notice that is shown for as long as a spending cap holds work back. */
export function SpendingHold() {
  const hold = useResource("/spending/hold", "spending").data?.hold;
  if (!hold) return null;
  const { period, to, held } = hold;
  const more = held.length > NAMED ? ` and ${held.length - NAMED} more` : "";
  return (
    <section class="card padded row actions" aria-label="Spending cap">
      <p>
        {held.length
          ? `Your ${period} cap holds back ${held.slice(0, NAMED).join(", ")}${more}.`
          : `Your ${period} cap holds background work back.`}
      </p>
      <Action look="small" does={() => api("POST", "/spending/raise", { period, to })}>
        Raise it to ${to.toFixed(to % 1 ? 2 : 0)} a {period === "daily" ? "day" : "month"}
      </Action>
    </section>
  );
}
