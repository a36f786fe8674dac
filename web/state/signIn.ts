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
  // This tab's event stream may be down, so check the sign-in when another tab changes it.
  onNewHolder(() => ownSignIn.peek() && status.load());
}

/** Reloads the page, so that nothing of the conversation stays in memory. */
export function startOver() {
  history.replaceState(null, "", location.pathname);
  location.reload();
}

async function leave() {
  if (releaseStorage()) await dropPush().catch(() => {});
  if (ownSignIn.peek()) startOver();
}

/** Ties the browser's push subscription to this sign-in, or drops it if it is someone else's. */
async function adoptPush() {
  const worker = await navigator.serviceWorker?.getRegistration();
  const endpoint = (await worker?.pushManager?.getSubscription())?.endpoint;
  if (!endpoint) return;
  const answer = await api("PUT", "/notifications/push", { endpoint });
  if (!answer.is_yours) await dropPush();
}

async function dropPush() {
  const worker = await navigator.serviceWorker?.getRegistration();
  for (const shown of await worker?.getNotifications() ?? []) shown.close();
  await (await worker?.pushManager?.getSubscription())?.unsubscribe();
}
