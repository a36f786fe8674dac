import { api } from "../../lib/api.ts";
import type { MessageView } from "../../types/openapi.d.ts";
import { Action } from "../../ui/Action.tsx";
import { Icon } from "../../ui/Icon.tsx";
import { WorkDisclosure } from "../work/WorkDisclosure.tsx";
import { Time } from "./Time.tsx";

export function FailedReply({ message }: { message: MessageView }) {
  return (
    <>
      <div class="notice failed">
        <p class="notice-title">
          <Icon name="alert" />
          {message.cause === "stopped" ? "Stopped" : "Couldn’t answer"}{" "}
          <Time at={message.timestamp} />
        </p>
        <p class="plain" dir="auto">{message.content}</p>
        {message.retried === false && (
          <div class="row actions">
            <Action look="small" does={() => api("POST", `/chat/retry/${message.id}`)}>
              Retry
            </Action>
          </div>
        )}
        {message.retried && <p class="hint">Tried again.</p>}
      </div>
      <WorkDisclosure message={message} />
    </>
  );
}
