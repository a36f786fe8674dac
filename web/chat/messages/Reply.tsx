import type { MessageView } from "../../types/openapi.d.ts";
import { Logo } from "../../ui/Logo.tsx";
import { Markdown } from "../../ui/Markdown.tsx";
import { WorkDisclosure } from "../work/WorkDisclosure.tsx";
import { Time } from "./Time.tsx";

export function Reply({ message }: { message: MessageView }) {
  return (
    <div class="reply">
      <Logo size={28} />
      <div>
        <span class="unseen">Gofer:</span>
        <Markdown text={message.content} links={message.links} />
        <Time at={message.timestamp} />
        <WorkDisclosure message={message} />
      </div>
    </div>
  );
}
