// The time that one question has left. It ends by itself, whether or not the agent heeds the signal.

const MAX_TIMER = 2 ** 31 - 1;

export class Deadline {
  private readonly controller = new AbortController();
  private readonly end: number;
  private readonly timer: ReturnType<typeof setTimeout>;
  private pause: ReturnType<typeof setTimeout> | undefined;
  private interrupt: ((reason: unknown) => void) | undefined;

  constructor(milliseconds: number) {
    this.end = performance.now() + milliseconds;
    const expire = (): void => this.abort(new DOMException("the deadline has passed", "TimeoutError"));
    this.timer = setTimeout(expire, Math.min(milliseconds, MAX_TIMER));
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get left(): number {
    return this.signal.aborted ? 0 : this.end - performance.now();
  }

  race<Result>(work: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.interrupt = reject;
      Promise.resolve(work()).then(resolve, reject);
    });
  }

  sleep(milliseconds: number): Promise<unknown> {
    return new Promise((resolve) => {
      this.interrupt = resolve;
      this.pause = setTimeout(resolve, milliseconds);
    });
  }

  abort(reason: unknown): void {
    this.interrupt?.(reason);
    this.controller.abort(reason);
  }

  clear(): void {
    clearTimeout(this.timer);
    clearTimeout(this.pause);
  }
}
