import DOMPurify from "dompurify";
import { Marked, type Tokens } from "marked";

const OWN_PAGE = /^#\/[a-z]*(\?source=[\w-]+)?$/i;
/** A mailto: address with no subject or body, since those could carry private text. */
const MAIL_ADDRESS = /^mailto:[^?&#%\s]+$/i;
/** Stars that touch a word or a number on both sides, as in `2*3*4`, or the `*` of `a*(b+c)`. */
const INNER_STARS = /^\*+(?=[\p{L}\p{N}(])/u;
const WORD_END = /[\p{N}\p{Script=Latin}\p{Script=Greek}\p{Script=Cyrillic})]/u;

const marked = new Marked({
  breaks: true,
  tokenizer: {
    // These two rules match nothing, so raw HTML is treated as ordinary text.
    html: () => undefined,
    tag: () => undefined,
    emStrong(source, _, before = "") {
      const stars = WORD_END.test(before) && INNER_STARS.exec(source)?.[0];
      return !!stars && { type: "text", raw: stars, text: stars } as unknown as Tokens.Em;
    },
    // One tilde means "about", as in "~5 to ~10". Only two strike through.
    del: (source) => source.startsWith("~~") ? false : undefined,
  },
  renderer: {
    // Even as a link, an image's address could carry private text to a stranger.
    image({ text }) {
      return this.text({ type: "text", raw: text, text: text ? `[image: ${text}]` : "[image]" });
    },
    // Every heading gets the same level, so that a reply cannot break the page's outline.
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

/** Markdown writes an address with its own escapes, so both sides are compared decoded. */
function decoded(address: string): string {
  try {
    return decodeURI(address);
  } catch {
    return address;
  }
}

function settle(anchor: HTMLAnchorElement, links: string[]) {
  const href = anchor.getAttribute("href") ?? "";
  const known = links.find((link) => decoded(link) === decoded(href));
  if (OWN_PAGE.test(href)) return;
  if (known || MAIL_ADDRESS.test(href)) {
    Object.assign(anchor, { href: known ?? href, target: "_blank", rel: "noopener noreferrer" });
    anchor.title = anchor.href;
  } else {
    const address = decoded(href), text = decoded(anchor.textContent ?? "");
    const isHidden = /^https?:/i.test(href) && address.replace(/^http:\/\//, "") !== text &&
      address !== text;
    anchor.replaceWith(...anchor.childNodes, isHidden ? ` (${address})` : "");
  }
}

/**
 * Untrusted Markdown as nodes that can run nothing and load nothing. Of web addresses, only the
 * `links` become links: the server knows that no model made those up.
 */
export function renderMarkdown(text: string, links: string[]): DocumentFragment {
  const html = marked.parse(text, { async: false });
  const nodes = DOMPurify.sanitize(html, { ...ALLOWED, RETURN_DOM_FRAGMENT: true }) ??
    new DocumentFragment();
  for (const anchor of nodes.querySelectorAll("a")) settle(anchor, links);
  // These scroll sideways, so they must take focus for a keyboard to scroll them.
  for (const wide of nodes.querySelectorAll("pre, table")) wide.setAttribute("tabindex", "0");
  return nodes;
}
