import { Fragment } from "preact";
import { discard, type Edit, LABELS, type Name, takeOver } from "../state/edits.ts";
import { Button } from "../ui/Button.tsx";

/** Shows an unsaved edit from another tab, or one whose card closed before it was saved. */
export function UnsavedEdit({ edit, open, mine }: { edit: Edit; open: boolean; mine: boolean }) {
  return (
    <section class="version" aria-label="Unsaved edit">
      <p class="hint">
        {open
          ? "An edit in another tab is not saved, so it would not be sent:"
          : "This edit of yours was never saved, so it was not sent:"}
      </p>
      <dl class="facts">
        {Object.entries(edit.changes).map(([name, text]) => (
          <Fragment key={name}>
            <dt>{LABELS[name as Name]}</dt>
            <dd class="plain" dir="auto">{text}</dd>
          </Fragment>
        ))}
      </dl>
      <div class="row actions">
        {open && !mine && (
          <Button class="button small" onClick={() => takeOver(edit)}>Continue here</Button>
        )}
        <Button class="button small" onClick={() => discard(edit)}>Drop these changes</Button>
      </div>
    </section>
  );
}
