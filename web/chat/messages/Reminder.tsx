import { thisMinute } from "../../state/clock.ts";
import { calendar } from "../../state/server.ts";
import type { MessageView } from "../../types/openapi.d.ts";
import { Icon } from "../../ui/Icon.tsx";
import { Snooze } from "../../pages/reminders/Snooze.tsx";
import { Time } from "./Time.tsx";

const RECENT_MS = 12 * 3600_000;

export function Reminder({ message }: { message: MessageView }) {
  const recent = thisMinute.value - Date.parse(message.timestamp) < RECENT_MS;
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
      {recent && message.trigger && <Snooze id={message.trigger} />}
    </div>
  );
}
