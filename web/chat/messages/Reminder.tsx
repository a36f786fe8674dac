import { thisMinute } from "../../state/clock.ts";
import { calendar } from "../../state/server.ts";
import type { Message } from "../../types.ts";
import { Icon } from "../../ui/Icon.tsx";
import { Time } from "./Time.tsx";

export function Reminder({ message }: { message: Message }) {
  return (
    <div class="notice reminder">
      <p class="notice-title">
        <Icon name="bell" />Reminder <Time at={message.timestamp} />
      </p>
      <p class="plain" dir="auto">{message.content}</p>
      {message.late && (
        <p class="hint">
          Late. Was due: {calendar.value.dayAndTime(message.late, thisMinute.value)}
        </p>
      )}
    </div>
  );
}
