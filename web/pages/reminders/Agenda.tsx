import { Fragment } from "preact";
import { useResource } from "../../lib/resource.ts";
import { thisMinute } from "../../state/clock.ts";
import { calendar } from "../../state/server.ts";

export function Agenda() {
  const items = useResource("/agenda", "triggers").data?.agenda;
  if (!items?.length) return null;
  const days = Map.groupBy(items, ({ at }) => calendar.value.day(at, thisMinute.value));
  return (
    <>
      <h2 class="part">The next seven days</h2>
      <dl class="card facts agenda">
        {[...days].map(([day, ofDay]) => (
          <Fragment key={day}>
            <dt>{day}</dt>
            <dd>
              {ofDay.map(({ at, trigger, text }) => (
                <p key={at + trigger}>
                  <time dateTime={at}>{calendar.value.time(at)}</time>
                  <bdi>{text}</bdi>
                </p>
              ))}
            </dd>
          </Fragment>
        ))}
      </dl>
    </>
  );
}
