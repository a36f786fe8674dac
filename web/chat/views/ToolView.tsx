import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { API } from "../../lib/api.ts";
import { resource } from "../../lib/resource.ts";
import { useTapGuard } from "../../lib/tapGuard.ts";
import type { MessageView, OpenedView } from "../../types/openapi.d.ts";
import { Problem } from "../../ui/Problem.tsx";
import { scheme } from "./context.ts";
import { connect } from "./host.ts";

const FIGURE = { display: "grid", gap: "0.4rem", margin: "0 0 0 var(--indent)" };
const FRAME = {
  width: "100%",
  border: 0,
  outline: "1px solid var(--line)",
  borderRadius: "var(--radius)",
  background: "var(--raised)",
};

/** Shows an MCP App. It loads only once it is in view, so an old chat starts no servers. */
export function ToolView({ message }: { message: MessageView }) {
  const box = useRef<HTMLElement>(null);
  const { data, error, load } = useMemo(() => resource(`/views/${message.id}`), []);
  useEffect(() => {
    const watcher = new IntersectionObserver((seen) => {
      if (!seen.some((one) => one.isIntersecting)) return;
      watcher.disconnect();
      load();
    });
    watcher.observe(box.current!);
    return () => watcher.disconnect();
  }, []);

  const origins = [...new Set(Object.values(data.value?.csp ?? {}).flat())];
  const hosts = origins.map((origin) => origin.split("//")[1]).join(", ");
  return (
    <figure ref={box} style={FIGURE}>
      <figcaption class="hint">{message.content}{hosts && ` · may contact ${hosts}`}</figcaption>
      {data.value && <Frame message={message} opened={data.value} />}
      <Problem text={error.value} retry={load} />
    </figure>
  );
}

function Frame({ message, opened }: { message: MessageView; opened: OpenedView }) {
  const frame = useRef<HTMLIFrameElement>(null);
  const height = useSignal(160);
  const link = useSignal<URL | null>(null);

  useLayoutEffect(() => {
    const host = connect(frame.current!, message.id, opened, {
      resize: (pixels) => height.value = pixels,
      // Keep the first link offered, or a view could swap it just as the person clicks.
      offerLink: (url) => link.value ??= url,
    });
    const unsubscribe = scheme.subscribe(host.contextChanged);
    addEventListener("resize", host.contextChanged);
    return () => {
      removeEventListener("resize", host.contextChanged);
      unsubscribe();
      host.close();
    };
  }, [opened]);

  const dismiss = () => setTimeout(() => link.value = null);
  return (
    <>
      <iframe
        ref={frame}
        title={message.content}
        sandbox="allow-scripts allow-forms"
        src={`${API}/../../view-frame?policy=${encodeURIComponent(opened.policy)}`}
        style={{ ...FRAME, height: `${height.value}px` }}
      />
      {link.value && (
        <div class="row actions">
          <OpenLink to={link.value} onClick={dismiss} />
          <button type="button" class="button small" onClick={dismiss}>Not now</button>
        </div>
      )}
    </>
  );
}

function OpenLink({ to, onClick }: { to: URL; onClick: () => void }) {
  const guard = useTapGuard<HTMLAnchorElement>(to.href);
  return (
    <a
      class="button small"
      href={to.href}
      target="_blank"
      rel="noopener noreferrer"
      onClick={onClick}
      {...guard}
    >
      Open {to.host}
    </a>
  );
}
