/** JSON in which an integer beyond 2^53 stays exact, as a BigInt. */

const { parse, stringify } = JSON;
const rawJSON: (text: string) => unknown = Reflect.get(JSON, "rawJSON");

function isRounded(value: unknown): value is number {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}

export function decode<T>(text: string): T {
  if (!/\d{16}/.test(text)) return parse(text);
  return parse(text, (_key: string, value: unknown, context?: { source: string }) => {
    return isRounded(value) && /^-?\d+$/.test(context!.source) ? BigInt(context!.source) : value;
  });
}

function plain(_key: string, value: unknown): unknown {
  // With an exponent, a large Number does not come back as a BigInt.
  if (isRounded(value)) return rawJSON(value.toExponential());
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...value];
  if (value instanceof Error) return { ...value, name: value.name, message: value.message };
  if (value instanceof Promise) throw new TypeError("A Promise is not JSON. Await it first.");
  return value;
}

export function encode(value: unknown): string {
  return stringify(value, plain) ?? "null";
}

export function encodeCall(call: object): string {
  return stringify(call, (key, value) => {
    if (isRounded(value)) {
      throw new RangeError(
        `"${key}" is ${value}, too large for a Number to hold exactly, so the call was not made. ` +
          "Write it as a BigInt, like 123n.",
      );
    }
    if (typeof value === "number" && !Number.isFinite(value)) {
      throw new RangeError(`"${key}" is ${value}, so the call was not made.`);
    }
    return plain(key, value);
  });
}

Object.defineProperty(BigInt.prototype, "toJSON", {
  value(this: bigint) {
    return rawJSON(this.toString());
  },
});
