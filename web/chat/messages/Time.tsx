import { calendar } from "../../state/server.ts";

export function Time({ at }: { at: string }) {
  return <time class="stamp" dateTime={at}>{calendar.value.time(at)}</time>;
}
