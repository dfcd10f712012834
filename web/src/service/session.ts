// The key that the page calls the service with. It lasts as long as the tab, unless the user asks to keep it.
import { useSyncExternalStore } from "react";

export interface Session {
  key: string | undefined;
  /** The service has stopped accepting the key. The views stay as they are, so that no work is lost. */
  isRefused: boolean;
}

const ITEM = "ruling.key";
const listeners = new Set<() => void>();
let session: Session = {
  key: sessionStorage.getItem(ITEM) ?? localStorage.getItem(ITEM) ?? undefined,
  isRefused: false,
};

function set(next: Session): void {
  session = next;
  for (const listener of listeners) listener();
}

export function onSessionChange(listener: () => void): () => void {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export const currentSession = (): Session => session;
export const useSession = (): Session => useSyncExternalStore(onSessionChange, currentSession);

export function signIn(key: string, isKept = false): void {
  sessionStorage.setItem(ITEM, key);
  // The key of whoever was here before must not come back in the next tab.
  if (isKept) localStorage.setItem(ITEM, key);
  else if (localStorage.getItem(ITEM) !== key) localStorage.removeItem(ITEM);
  set({ key, isRefused: false });
}

export function signOut(): void {
  // Unsaved work goes with the key.
  sessionStorage.clear();
  localStorage.removeItem(ITEM);
  // A fresh page holds nothing that this key has read.
  location.assign(document.baseURI);
}

export function noteRefusal(key: string | undefined): void {
  if (key === session.key && !session.isRefused) set({ key, isRefused: true });
}

/** Hides the request to sign in again, until the next call is refused. */
export const overlookRefusal = (): void => set({ ...session, isRefused: false });

export const keyIn = (link: string): string | null =>
  new URLSearchParams(link.trim().split("#")[1]?.replaceAll("+", "%2B")).get("key");

/** `/#key=…` signs in. The key leaves the address at once, so that it is in no bookmark or copied link. */
export function takeKeyFromAddress(): void {
  const key = keyIn(location.hash);
  if (key === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  if (key) signIn(key);
}
