/** A clock that depends only on the script and its answers, so a replay reads the same times. */

// Each read moves the clock, so a busy wait ends. The step is a power of two, to avoid rounding.
const TICK_MS = 1 / 64;
let origin = 0;
let now = 0;

export function startClock(ms: number): void {
  origin = now = ms;
}

export function advanceTo(ms: number): void {
  now = Math.max(now, ms);
}

function read(): number {
  return Math.floor(now += TICK_MS);
}

type Callback = (...values: unknown[]) => void;

export const pendingTimers = new Set<unknown>();

function timer(real: (callback: () => void, delay: number) => unknown) {
  return (callback: Callback, delay = 0, ...values: unknown[]) => {
    let due = now;
    const id = real(() => {
      pendingTimers.delete(id);
      advanceTo(due += Math.max(Number(delay) || 0, 0));
      callback(...values);
    }, delay);
    pendingTimers.add(id);
    return id;
  };
}

function replaceDate(): void {
  const Real = Date;
  Real.now = read;
  globalThis.Date = Real.prototype.constructor = new Proxy(Real, {
    apply: () => new Real(read()).toString(),
    construct: (_, values, target) => {
      return Reflect.construct(Real, values.length ? values : [read()], target);
    },
  });
}

function replaceTemporal(): void {
  const instant = () => Temporal.Instant.fromEpochMilliseconds(read());
  const zoned = (zone = Temporal.Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
  Object.assign(Temporal.Now, {
    instant,
    zonedDateTimeISO: zoned,
    plainDateTimeISO: (zone?: string) => zoned(zone).toPlainDateTime(),
    plainDateISO: (zone?: string) => zoned(zone).toPlainDate(),
    plainTimeISO: (zone?: string) => zoned(zone).toPlainTime(),
  });
}

function replaceIntl(): void {
  const prototype = Intl.DateTimeFormat.prototype;
  const format = Object.getOwnPropertyDescriptor(prototype, "format")!.get!;
  const { formatToParts } = prototype;
  Object.defineProperty(prototype, "format", {
    get() {
      return (date = read()) => format.call(this)(date);
    },
  });
  prototype.formatToParts = function (date = read()) {
    return formatToParts.call(this, date);
  };
}

export function replaceClocks(): void {
  replaceDate();
  replaceTemporal();
  replaceIntl();
  performance.now = () => (now += TICK_MS) - origin;
  Object.defineProperty(performance, "timeOrigin", { get: () => origin });
  const clear = clearTimeout;
  Object.assign(globalThis, {
    setTimeout: timer(setTimeout),
    setInterval: timer(setInterval),
    clearTimeout(id: number) {
      pendingTimers.delete(id);
      clear(id);
    },
  });
}
