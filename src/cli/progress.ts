// One line on a terminal that shows how far a long run over rows has come.
const INTERVAL = 100;

export interface Progress {
  show(progress: { rows: number; failed?: number; share?: number }): void;
  clear(): void;
}

/** Shows nothing unless standard error is a terminal, and nothing for a run that is over at once. */
export function rowProgress(enabled = true): Progress {
  const start = performance.now();
  let shown = start;
  return {
    show({ rows, failed, share }) {
      const now = performance.now();
      if (!enabled || !process.stderr.isTTY || now - shown < INTERVAL) return;
      shown = now;
      const left =
        share && `${Math.floor(share * 100)}%, ${Math.ceil((((now - start) / share) * (1 - share)) / 1000)} s left`;
      const parts = [`${rows.toLocaleString("en")} rows`, failed && `${failed.toLocaleString("en")} failed`, left];
      process.stderr.write(`\r${parts.filter(Boolean).join(", ")}\x1b[K`);
    },
    clear() {
      if (shown > start) process.stderr.write("\r\x1b[K");
    },
  };
}
