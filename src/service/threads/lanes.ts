// Shares threads among lanes of work, so that one busy lane, or two, leave room for any other.
import { ServiceError } from "../errors.ts";

const MAX_WAITING = 200;

interface Lane {
  running: number;
  waiting: (() => void)[];
}

export class Lanes {
  /** The lane that was served last comes last. */
  private readonly lanes = new Map<string, Lane>();
  private readonly threads: number;
  private free: number;

  constructor(threads: number) {
    this.threads = threads;
    this.free = threads;
  }

  /** Waits for a thread, and gives the function that frees it. */
  async enter(name: string): Promise<() => void> {
    const lane = this.lanes.get(name) ?? { running: 0, waiting: [] };
    if (lane.waiting.length >= MAX_WAITING)
      throw new ServiceError("BUSY", `${MAX_WAITING} heavy calls for ${name} are waiting already; try again shortly`);
    this.lanes.set(name, lane);
    await new Promise<void>((resolve) => {
      lane.waiting.push(resolve);
      this.admit();
    });
    return () => {
      this.free++;
      if (--lane.running === 0 && lane.waiting.length === 0) this.lanes.delete(name);
      this.admit();
    };
  }

  /** A lane takes at most half of the threads, and the last free one only if it has no other. */
  private admit(): void {
    for (const [name, lane] of this.lanes) {
      if (this.free === 0) return;
      if (lane.waiting.length === 0 || lane.running >= (this.free > 1 ? this.threads >> 1 : 1)) continue;
      this.free--;
      lane.running++;
      lane.waiting.shift()!();
      this.lanes.delete(name);
      this.lanes.set(name, lane);
    }
  }
}
