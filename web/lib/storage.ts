// What the page keeps in the browser belongs to one sign-in, and goes when that ends.

const PREFIX = "gofer.";
const THEME = "gofer.theme";
/** Several Gofers may be mounted on one origin, so each has its own. */
const HOLDER = `gofer.signIn${location.pathname}`;

/** The sign-in that this tab shows. Null before it is known, and empty once it has ended. */
let own: string | null = null;

/** A tab that has yet to hear of its sign-in's end must not write into the next person's. */
export function mayStore(key: string): boolean {
  return key === THEME || (own !== "" && (own === null || own === holder()));
}

/** Gives the storage to this sign-in, and says whose it was. Another's is emptied first. */
export function takeStorage(signIn: string): "own" | "nobody's" | "another's" {
  const before = holder();
  const isAnothers = before !== null && before !== signIn;
  if (isAnothers) emptyStorage();
  // What this tab has read already is the other's too, so it may not write that back.
  own = isAnothers ? "" : signIn;
  try {
    localStorage.setItem(HOLDER, signIn);
  } catch {
    // Storage is blocked, so nothing is kept for anyone.
  }
  return isAnothers ? "another's" : before ? "own" : "nobody's";
}

/** Empties the storage, unless a later sign-in has it already. Says whether one had held it. */
export function releaseStorage(): boolean {
  const before = holder();
  const isOurs = own === null || before === null || own === before;
  own = "";
  if (isOurs) emptyStorage();
  return isOurs && before !== null;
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
