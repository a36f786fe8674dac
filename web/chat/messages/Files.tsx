import { API } from "../../lib/api.ts";
import { fileSize } from "../../lib/format.ts";
import type { AttachmentView, MessageView } from "../../types/openapi.d.ts";
import { Icon } from "../../ui/Icon.tsx";
import { Logo } from "../../ui/Logo.tsx";

/** The text that an agent sends with a file that it shares. */
export function FileMessage({ message }: { message: MessageView }) {
  return (
    <div class="reply">
      <Logo size={28} />
      <p class="plain" dir="auto">{message.content}</p>
    </div>
  );
}

export function Files({ files }: { files: AttachmentView[] }) {
  return (
    <ul class="files">
      {files.map(({ id, name, type, size }) => (
        <li key={id}>
          <a class="file" href={`${API}/files/${id}`} download={name}>
            {/^image\/(jpeg|png|gif|webp)$/.test(type)
              ? <img src={`${API}/files/${id}/preview`} alt="" />
              : <Icon name="clip" />}
            <bdi>{name}</bdi>
            <span class="hint">{fileSize(size)}</span>
          </a>
        </li>
      ))}
    </ul>
  );
}
