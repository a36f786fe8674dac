import { useSignal } from "@preact/signals";
import { sentence } from "./api.ts";

/** Runs one request at a time for a control, and keeps its failure to show beside it. */
export function useAction() {
  const busy = useSignal(false);
  const error = useSignal("");

  async function run(action: () => Promise<unknown>) {
    if (busy.value) return;
    busy.value = true;
    error.value = "";
    try {
      await action();
    } catch (failure) {
      error.value = sentence(failure);
    } finally {
      busy.value = false;
    }
  }

  return { busy: busy.value, error: error.value, run };
}
