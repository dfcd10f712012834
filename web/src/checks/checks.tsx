// Checks the draft a moment after each edit.
import { createContext, type ReactNode, use, useMemo } from "react";
import type { CheckResult, Finding } from "ruling/analysis";
import type { Tone } from "../shell/states.tsx";
import { type Outcome, useJob } from "../workspace/jobs.ts";
import { useIsCurrent } from "../workspace/loaded.tsx";

const PAUSE_MILLISECONDS = 150;

const ChecksContext = createContext<Outcome<CheckResult>>({ isStale: true });
export const useChecks = (): Outcome<CheckResult> => use(ChecksContext);

export function toneOf(findings: Pick<Finding, "severity">[]): Tone {
  const has = (severity: string) => findings.some((each) => each.severity === severity);
  return has("error") ? "bad" : has("warning") ? "warn" : "plain";
}

export function ChecksProvider({ children }: { children: ReactNode }) {
  const { result, error, definitions, isStale: isRunning } = useJob("check", {}, PAUSE_MILLISECONDS);
  const isStale = !useIsCurrent() || isRunning;
  const checks = useMemo(() => ({ result, error, definitions, isStale }), [result, error, definitions, isStale]);
  return <ChecksContext value={checks}>{children}</ChecksContext>;
}
