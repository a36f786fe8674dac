// A tab shows one sign-in for as long as it lives. When that ends, the tab starts over.

import { effect } from "@preact/signals";
import { api, ownSignIn, signedOut } from "../lib/api.ts";
import { onNewHolder, releaseStorage, takeStorage } from "../lib/storage.ts";
import { status } from "./server.ts";

export function followSignIn() {
  effect(() => {
    const signIn = status.data.value?.sign_in;
    if (!signIn || ownSignIn.peek() || signedOut.peek()) return;
    if (!takeStorage(signIn)) return location.reload();
    ownSignIn.value = signIn;
    adoptPush().catch(() => {});
  });
  effect(() => {
    if (signedOut.value) leave();
  });
  // This tab's stream may be down, so word from another tab is a reason to ask.
  onNewHolder(() => ownSignIn.peek() && status.load());
}

/** Reloading leaves nothing of the conversation in memory. */
export function startOver() {
  history.replaceState(null, "", location.pathname);
  location.reload();
}

async function leave() {
  if (releaseStorage()) await dropPush().catch(() => {});
  if (ownSignIn.peek()) startOver();
}

/** A subscription that this browser has already must be this person's, and end with this sign-in. */
async function adoptPush() {
  const worker = await navigator.serviceWorker?.getRegistration();
  const endpoint = (await worker?.pushManager?.getSubscription())?.endpoint;
  if (!endpoint) return;
  const answer = await api<{ is_yours: boolean }>("PUT", "/notifications/push", { endpoint });
  if (!answer.is_yours) await dropPush();
}

async function dropPush() {
  const worker = await navigator.serviceWorker?.getRegistration();
  for (const shown of await worker?.getNotifications() ?? []) shown.close();
  await (await worker?.pushManager?.getSubscription())?.unsubscribe();
}
