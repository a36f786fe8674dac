// What the page stores in the browser belongs to one sign-in, and is deleted when that ends.

const PREFIX = "gofer.";
const THEME = "gofer.theme";
/** The key that names the sign-in which owns the storage. Each Gofer on an origin has its own. */
const HOLDER = `gofer.signIn${location.pathname}`;

/** The sign-in that this tab shows. It is null until it is known, and empty once it has ended. */
let own: string | null = null;
const holderAtLoad = holder();

/** A tab that has missed its sign-in's end must not write into the next person's data. */
export function mayStore(key: string): boolean {
  return key === THEME || (own !== "" && (own === null || own === holder()));
}

/**
 * Gives the storage to this sign-in. Returns false if it was another's, and the tab must reload.
 */
export function takeStorage(signIn: string): boolean {
  const before = holder();
  if (before !== null && before !== signIn) emptyStorage();
  const isAnothers = [before, holderAtLoad].some((one) => one !== null && one !== signIn);
  // What this tab has already read belongs to the other sign-in, so it must not write it back.
  own = isAnothers ? "" : signIn;
  try {
    localStorage.setItem(HOLDER, signIn);
  } catch {
    // Storage is blocked, so nothing is kept for anyone.
  }
  return !isAnothers;
}

/** Empties the storage unless a later sign-in owns it. Returns true if it held a sign-in's data. */
export function releaseStorage(): boolean {
  const before = holder();
  const isOurs = before === null || before === (own ?? holderAtLoad);
  own = "";
  if (isOurs) emptyStorage();
  return isOurs && before !== null;
}

/** Registers a function that is called when another tab signs out or in. */
export function onNewHolder(listener: () => void) {
  addEventListener("storage", ({ key }) => key === HOLDER && listener());
}

function holder(): string | null {
  try {
    return localStorage.getItem(HOLDER);
  } catch {
    return null;
  }
}

function emptyStorage() {
  try {
    for (const storage of [localStorage, sessionStorage]) {
      for (const key of Object.keys(storage)) {
        if (key.startsWith(PREFIX) && key !== THEME) storage.removeItem(key);
      }
    }
  } catch {
    // Storage is blocked, so nothing was kept.
  }
}
