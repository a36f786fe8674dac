import type { ServerEvents } from "../types/openapi.d.ts";
import { API, ownSignIn } from "./api.ts";

export type Handlers = { [Name in keyof ServerEvents]: (data: ServerEvents[Name]) => void };

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 8000;

/**
 * Follows the server's events until the returned function is called. EventSource gives up for good
 * on a non-200, such as a proxy's 502 during a restart, so every reconnection is made here.
 */
export function listen(handlers: Handlers, onDrop: () => void): () => void {
  let source: EventSource;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let delay = FIRST_DELAY_MS;
  let lastId = "";

  function connect() {
    clearTimeout(timer);
    const after = lastId;
    const query = new URLSearchParams({ after, "gofer-sign-in": ownSignIn.peek() });
    source = new EventSource(`${API}/events?${query}`);
    const routes: Handlers = {
      ...handlers,
      hello({ stale }) {
        delay = FIRST_DELAY_MS;
        // With no id to resume from, anything may have been missed.
        handlers.hello({ stale: stale || !after });
      },
    };
    for (const [name, handle] of Object.entries(routes)) {
      source.addEventListener(name, (event) => {
        lastId = event.lastEventId || lastId;
        handle(JSON.parse(event.data));
      });
    }
    source.onerror = () => {
      source.close();
      timer = setTimeout(connect, delay);
      delay = Math.min(delay * 2, LONGEST_DELAY_MS);
      onDrop();
    };
  }

  function hurry() {
    if (!document.hidden && source.readyState === EventSource.CLOSED) connect();
  }

  connect();
  addEventListener("online", hurry);
  document.addEventListener("visibilitychange", hurry);
  return () => {
    source.close();
    clearTimeout(timer);
    removeEventListener("online", hurry);
    document.removeEventListener("visibilitychange", hurry);
  };
}
