import type { ComponentChildren, ComponentType } from "preact";

/** One titled part of a page. */
export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="setting">
      <h2>{title}</h2>
      <div class="stack">{children}</div>
    </section>
  );
}

/** The parts of a page, by title. */
export function Sections({ parts }: { parts: Record<string, ComponentType> }) {
  return (
    <>
      {Object.entries(parts).map(([title, Part]) => (
        <Section key={title} title={title}>
          <Part />
        </Section>
      ))}
    </>
  );
}
