// How the running code waits for an agent: what it notes in the session, for the next round to go on from.
import { diagnostic } from "../../diagnostics/index.ts";
import type { Value } from "../../feel/values/value.ts";
import { attempt } from "../expressions/pending.ts";
import { type Code, Pending, type Run, Session } from "../expressions/run.ts";
import type { AgentBox } from "./box.ts";
import type { Inquiry } from "./inquiry.ts";
import type { Parts } from "./parts.ts";

export class InquirySession extends Session {
  readonly inquiry: Inquiry;
  /** What the outputs of the running pass wait for. */
  readonly outputsWaiting: Pending[] = [];
  /** Unset in a first pass, after which most evaluations are done. */
  parts: Parts | undefined;

  constructor(inquiry: Inquiry) {
    super();
    this.inquiry = inquiry;
  }

  part(run: Run, code: Code, rest: Code, slot?: number): Value | Pending {
    return this.parts ? this.parts.start(run, code, rest, slot) : attempt(code, run);
  }

  override resumable(run: Run, code: Code, rest: Code): Value {
    return awaited(run, this.part(run, code, rest));
  }
}

/** Computes the decision in a slot, or gives what it waits for. */
export function decide(run: Run, body: Code, slot: number): Value | Pending {
  const { session } = run;
  return session instanceof InquirySession ? session.part(run, body, body, slot) : attempt(body, run);
}

/** The value, unless it is still waited for. */
export function awaited(run: Run, value: Value | Pending): Value {
  if (!(value instanceof Pending)) return value;
  if (run.session instanceof InquirySession) run.session.parts?.met.push(value.on);
  throw value;
}

/** Notes that an output waits. With no inquiry to answer its questions, that is an error. */
export function outputWaits(run: Run, pending: Pending): void {
  const { session } = run;
  if (session instanceof InquirySession) {
    session.outputsWaiting.push(pending);
    return;
  }
  for (const box of pending.questions().keys()) {
    const message = "an agent's answer is needed, which evaluate cannot wait for: use evaluateAsync";
    const hint = "await model.evaluateAsync(inputs, { agent })";
    run.fail(box, () => diagnostic("error", "agent-needed", message, { ...(box as AgentBox).location }, hint));
  }
}
