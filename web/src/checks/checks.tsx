// Checks the draft a moment after each edit.
import { createContext, type ReactNode, use, useEffect, useEffectEvent, useMemo, useState } from "react";
import type { Model } from "ruling";
import type { CheckResult, Finding } from "ruling/analysis";
import type { Tone } from "../shell/states.tsx";
import { useDraft } from "../workspace/draft.tsx";
import { analyse } from "./analyse.ts";

interface Checks {
  result?: CheckResult;
  error?: Error;
  /** The result is of an earlier state of the draft. */
  isStale: boolean;
}

const PAUSE_MILLISECONDS = 200;

const ChecksContext = createContext<Checks>({ isStale: true });
export const useChecks = (): Checks => use(ChecksContext);

export function toneOf(findings: Pick<Finding, "severity">[]): Tone {
  const has = (severity: string) => findings.some((each) => each.severity === severity);
  return has("error") ? "bad" : has("warning") ? "warn" : "plain";
}

export function ChecksProvider({ children }: { children: ReactNode }) {
  const editing = useDraft();
  const { model, draft } = editing;
  const [done, setDone] = useState<{ model?: Model; result?: CheckResult; error?: Error }>({});
  const check = useEffectEvent((signal: AbortSignal) => analyse(editing, "check", undefined, signal));

  useEffect(() => {
    const controller = new AbortController();
    const start = () =>
      check(controller.signal).then(
        (result) => setDone({ model, result }),
        (error) => setDone({ model, error }),
      );
    const timer = setTimeout(start, PAUSE_MILLISECONDS);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [model]);

  const isStale = done.model?.definitions !== draft.definitions;
  const checks = useMemo(() => ({ ...done, isStale }), [done, isStale]);
  return <ChecksContext value={checks}>{children}</ChecksContext>;
}
