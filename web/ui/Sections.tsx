import type { ComponentType } from "preact";

/** The parts of a page, by title. */
export function Sections({ parts }: { parts: Record<string, ComponentType> }) {
  return (
    <>
      {Object.entries(parts).map(([title, Part]) => (
        <section key={title} class="setting">
          <h2>{title}</h2>
          <div class="stack">
            <Part />
          </div>
        </section>
      ))}
    </>
  );
}
