import { useLayoutEffect, useRef } from "preact/hooks";
import { renderMarkdown } from "../lib/markdown.ts";

export function Markdown({ text }: { text: string }) {
  const element = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => element.current!.replaceChildren(renderMarkdown(text)), [text]);
  return <div class="markdown" dir="auto" ref={element} />;
}
