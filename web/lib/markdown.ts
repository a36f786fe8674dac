import DOMPurify from "dompurify";
import { Marked } from "marked";

const SAFE_LINK = /^(https?:\/\/|mailto:|#\/[a-z]*(\?source=[\w-]+)?$)/i;

const marked = new Marked({
  breaks: true,
  // With these two matching nothing, raw HTML is ordinary text.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    // Even as a link, an image's address could carry private text to a stranger.
    image({ text }) {
      return this.text({ type: "text", raw: text, text: text ? `[image: ${text}]` : "[image]" });
    },
    link({ href, tokens }) {
      return SAFE_LINK.test(href) ? false : this.parser.parseInline(tokens);
    },
    // One level, so that a reply cannot break the page's outline.
    heading({ tokens }) {
      return `<h2>${this.parser.parseInline(tokens)}</h2>`;
    },
    checkbox: ({ checked }) => checked ? "☑ " : "☐ ",
  },
});

const ALLOWED = {
  ALLOWED_TAGS: "a blockquote br code del em h2 hr li ol p pre strong table tbody td th thead tr ul"
    .split(" "),
  ALLOWED_ATTR: ["href", "align", "start"],
  ALLOW_DATA_ATTR: false,
  ALLOW_ARIA_ATTR: false,
};

DOMPurify.addHook("afterSanitizeAttributes", (node) => {
  if (node instanceof HTMLAnchorElement) {
    if (!SAFE_LINK.test(node.getAttribute("href") ?? "")) node.removeAttribute("href");
    if (!node.getAttribute("href")?.startsWith("#")) node.target = "_blank";
    node.rel = "noopener noreferrer";
    node.title = node.href;
  }
  // These scroll sideways, which a keyboard can only do with focus.
  if (node.nodeName === "PRE" || node.nodeName === "TABLE") node.setAttribute("tabindex", "0");
});

/** Untrusted Markdown as nodes that can run nothing and load nothing. */
export function renderMarkdown(text: string): DocumentFragment {
  const html = marked.parse(text, { async: false });
  return DOMPurify.sanitize(html, { ...ALLOWED, RETURN_DOM_FRAGMENT: true }) ??
    new DocumentFragment();
}
