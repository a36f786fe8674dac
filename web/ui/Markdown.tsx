import { useLayoutEffect, useRef } from "preact/hooks";
import { renderMarkdown } from "../lib/markdown.ts";

export function Markdown({ text, links = [] }: { text: string; links?: string[] }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () => element.current!.replaceChildren(renderMarkdown(text, links)),
    [text, links.join(" ")],
  );
  return <div class="markdown" dir="auto" ref={element} />;
}
