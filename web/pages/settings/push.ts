import { api } from "../../lib/api.ts";

export async function subscribe(applicationServerKey: string) {
  if (!("PushManager" in globalThis) || !navigator.serviceWorker) {
    throw new Error("This needs HTTPS, and on an iPhone Gofer must be on the Home Screen.");
  }
  if (await Notification.requestPermission() !== "granted") {
    throw new Error(
      "The browser blocks notifications from Gofer. Allow them in its site settings.",
    );
  }
  const { pushManager } = await navigator.serviceWorker.ready;
  // An old subscription may belong to another key.
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
  const name = navigator.userAgent.match(/iPhone|iPad|Android|Mac|Windows/)?.[0] ?? "Browser";
  const { keys = {} } = subscription.toJSON();
  await api("POST", "/notifications/push", { name, endpoint: subscription.endpoint, keys });
}
