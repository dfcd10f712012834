// Shares threads among lanes of work, so that one busy lane, or two, leave room for any other.
import { callerGone, ServiceError } from "../errors.ts";

const MAX_WAITING = 200;

interface Lane {
  running: number;
  waiting: { start(): void; drop(): void; isGone?(): boolean }[];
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

  /** Waits for a thread, and gives the function that frees it. It throws if the caller goes in the meantime. */
  async enter(name: string, isGone?: () => boolean): Promise<() => void> {
    this.admit();
    const lane = this.lanes.get(name) ?? { running: 0, waiting: [] };
    if (lane.waiting.length >= MAX_WAITING)
      throw new ServiceError("BUSY", `${MAX_WAITING} heavy calls for ${name} are waiting already; try again shortly`);
    this.lanes.set(name, lane);
    await new Promise<void>((start, reject) => {
      lane.waiting.push({ start, drop: () => reject(callerGone()), isGone });
      this.admit();
    });
    return () => {
      this.free++;
      lane.running--;
      this.admit();
    };
  }

  /** A lane takes at most half of the threads, and the last free one only if it has no other. */
  private admit(): void {
    for (const [name, lane] of this.lanes) {
      const gone = lane.waiting.filter(({ isGone }) => isGone?.());
      for (const { drop } of gone) drop();
      if (gone.length > 0) lane.waiting = lane.waiting.filter((each) => !gone.includes(each));
      if (lane.running === 0 && lane.waiting.length === 0) this.lanes.delete(name);
      if (this.free === 0 || lane.waiting.length === 0 || lane.running >= (this.free > 1 ? this.threads >> 1 : 1))
        continue;
      this.free--;
      lane.running++;
      lane.waiting.shift()!.start();
      this.lanes.delete(name);
      this.lanes.set(name, lane);
    }
  }
}
