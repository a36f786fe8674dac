// The host's side of MCP Apps: JSON-RPC with one view, by way of its proxy frame.

import { api, sentence } from "../../lib/api.ts";
import { draft } from "../../state/outbox.ts";
import { context, MAX_HEIGHT } from "./context.ts";
import type { OpenedView } from "../../types/openapi.d.ts";

const PROTOCOL = "2026-01-26";
const POLL_MS = 700;
const MESSAGE_CHARS = 4000;

interface Page {
  resize(height: number): void;
  offerLink(url: URL): void;
}

// This is unchecked input from the view. A wrong shape throws, and the view gets an error.
// deno-lint-ignore no-explicit-any
type Params = any;

export function connect(frame: HTMLIFrameElement, id: number, opened: OpenedView, page: Page) {
  let isReady = false, isClosed = false;
  // The frame's origin is opaque, so it cannot be named as the target.
  const send = (body: object) => frame.contentWindow?.postMessage({ jsonrpc: "2.0", ...body }, "*");
  const notify = (method: string, params: object) => send({ method, params });

  async function callTool({ name, arguments: given, _meta }: Params) {
    const path = `/views/${id}/calls` as const;
    let call = await api("POST", path, { name, arguments: given ?? {} });
    for (let progress = 1; !isClosed && !call.output && !call.error; progress++) {
      // This keeps the view's request from timing out while its card waits.
      const progressToken = _meta?.progressToken;
      if (progressToken != null) notify("notifications/progress", { progressToken, progress });
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      // Giving up while the server restarts would invite the view to call again.
      call = await api("GET", `${path}/${call.id}`).catch(() => call);
    }
    return call.output ?? { isError: true, content: [{ type: "text", text: call.error?.message }] };
  }

  const handlers = new Map<string, (params: Params) => unknown>(Object.entries({
    "ui/notifications/sandbox-proxy-ready": () =>
      notify("ui/notifications/sandbox-resource-ready", { html: opened.html, csp: opened.csp }),
    "ui/initialize": () => ({
      protocolVersion: PROTOCOL,
      hostInfo: { name: "Gofer", version: "1" },
      hostCapabilities: {
        openLinks: {},
        serverTools: {},
        serverResources: {},
        message: { text: {} },
        sandbox: { csp: opened.csp },
      },
      hostContext: context(frame),
    }),
    "ui/notifications/initialized"() {
      isReady = true;
      notify("ui/notifications/tool-input", { arguments: opened.arguments });
      notify("ui/notifications/tool-result", opened.result);
    },
    "ui/notifications/size-changed"({ height }: Params) {
      if (height >= 0) page.resize(Math.min(Math.ceil(height), MAX_HEIGHT));
    },
    "ui/message"({ content }: Params) {
      const text = [content].flat().map((part) => part.text ?? "").join("\n").trim();
      const filled = [draft.value, text].filter(Boolean).join("\n");
      if (!text || filled.length > MESSAGE_CHARS) return { isError: true };
      draft.value = filled;
    },
    "ui/open-link"({ url }: Params) {
      const target = new URL(url);
      if (!/^https?:$/.test(target.protocol) || target.host === location.host) {
        return { isError: true };
      }
      page.offerLink(target);
    },
    "ui/request-display-mode": () => ({ mode: "inline" }),
    "tools/call": callTool,
    "resources/read": ({ uri }: Params) =>
      api("GET", `/views/${id}/resource?uri=${encodeURIComponent(uri)}`),
    ping() {},
  }));

  async function receive({ source, data }: MessageEvent) {
    if (source !== frame.contentWindow || typeof data?.method !== "string") return;
    const answer = (body: object) => "id" in data && send({ id: data.id, ...body });
    const handle = handlers.get(data.method);
    if (!handle) return answer({ error: { code: -32601, message: "Gofer does not offer that." } });
    try {
      answer({ result: await handle(data.params ?? {}) ?? {} });
    } catch (error) {
      answer({ error: { code: -32000, message: sentence(error) } });
    }
  }

  addEventListener("message", receive);
  return {
    contextChanged() {
      if (isReady) notify("ui/notifications/host-context-changed", context(frame));
    },
    close() {
      if (isReady) send({ id: "teardown", method: "ui/resource-teardown", params: {} });
      isClosed = true;
      removeEventListener("message", receive);
    },
  };
}
