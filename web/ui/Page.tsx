import type { ComponentChildren } from "preact";

interface Props {
  title: string;
  lead?: string;
  children: ComponentChildren;
}

/** The frame of every page but the chat. */
export function Page({ title, lead, children }: Props) {
  return (
    <div class="page">
      <div class="column">
        <header>
          <h1>{title}</h1>
          {lead && <p class="muted">{lead}</p>}
        </header>
        {children}
      </div>
    </div>
  );
}
