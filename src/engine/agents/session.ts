// How the running code waits for an agent: what it notes in the session, for the next round to go on from.
import { diagnostic } from "../../diagnostics/index.ts";
import { type Pending, type Run, Session } from "../expressions/run.ts";
import type { AgentBox } from "./box.ts";
import type { Inquiry } from "./inquiry.ts";
import type { Parts } from "./parts.ts";

export class InquirySession extends Session {
  readonly inquiry: Inquiry;
  /** What the outputs of the running pass wait for. */
  readonly outputsWaiting: Pending[] = [];
  declare parts: Parts | undefined;

  constructor(inquiry: Inquiry) {
    super();
    this.inquiry = inquiry;
  }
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
