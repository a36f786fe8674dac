import type { Message } from "../../types/chat.ts";
import { Icon } from "../../ui/Icon.tsx";
import { WorkDisclosure } from "../work/WorkDisclosure.tsx";
import { Time } from "./Time.tsx";

export function FailedReply({ message }: { message: Message }) {
  return (
    <>
      <div class="notice failed">
        <p class="notice-title">
          <Icon name="alert" />Couldn’t answer <Time at={message.timestamp} />
        </p>
        <p class="plain" dir="auto">{message.content}</p>
      </div>
      <WorkDisclosure message={message} />
    </>
  );
}
