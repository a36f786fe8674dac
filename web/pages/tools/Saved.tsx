export function Saved() {
  return null;
}
