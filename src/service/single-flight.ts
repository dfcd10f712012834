// Lets concurrent callers share one run of an asynchronous function.

/** Each call resolves after a run of `read` that began after the call. At most one runs, and one waits. */
export function singleFlight(read: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> = Promise.resolve();
  let next: Promise<void> | undefined;
  function start(): Promise<void> {
    next = undefined;
    running = read();
    return running;
  }
  return () => {
    next ??= running.then(start, start);
    return next;
  };
}
