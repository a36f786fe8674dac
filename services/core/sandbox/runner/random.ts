/** Seeded random numbers (sfc32), so a replay draws the same ones. Not fit for secrets. */

let [a, b, c, counter] = [0, 0, 0, 0];

function next(): number {
  const result = (a + b + counter++) | 0;
  a = b ^ (b >>> 9);
  b = (c + (c << 3)) | 0;
  c = (((c << 21) | (c >>> 11)) + result) | 0;
  return result >>> 0;
}

export function seedRandom(seed: number): void {
  [a, b, c, counter] = [0, seed | 0, (seed / 2 ** 32) | 0, 1];
  for (let round = 0; round < 12; round++) next();
}

function getRandomValues<T extends ArrayBufferView>(array: T): T {
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  for (let index = 0; index < bytes.length; index++) bytes[index] = next();
  return array;
}

function randomUUID(): string {
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(
    /[xy]/g,
    (digit) => (digit === "x" ? next() % 16 : 8 + next() % 4).toString(16),
  );
}

export function replaceRandom(): void {
  Math.random = () => ((next() >>> 11) * 2 ** 32 + next()) / 2 ** 53;
  Object.assign(crypto, { getRandomValues, randomUUID });
}
