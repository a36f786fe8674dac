import { useEffect, useId } from "preact/hooks";
import { api } from "../lib/api.ts";
import { resource } from "../lib/resource.ts";
import { Action } from "../ui/Action.tsx";
import { Problem } from "../ui/Problem.tsx";

const feed = resource<{ url: string | null }>("/calendar/feed");
const change = (method: "POST" | "DELETE") => () => api(method, "/calendar/feed").then(feed.load);

export function Feed() {
  const id = useId();
  useEffect(() => void feed.load(), []);
  if (!feed.data.value) return <Problem text={feed.error.value} retry={feed.load} />;
  const { url } = feed.data.value;
  return (
    <>
      {url
        ? (
          <div class="field">
            <label for={id}>Private feed address</label>
            <input id={id} readOnly value={url} onFocus={(event) => event.currentTarget.select()} />
            <p class="hint">
              Subscribe to it in a calendar app that can reach this Gofer. Anyone who has it can
              read your reminders. After a reset, the old address stops working.
            </p>
          </div>
        )
        : <p class="hint">A private feed shows your reminders in any calendar app.</p>}
      <div class="row actions">
        <Action does={change("POST")}>{url ? "Reset address" : "Create feed"}</Action>
        {url && <Action does={change("DELETE")}>Turn off feed</Action>}
      </div>
    </>
  );
}
