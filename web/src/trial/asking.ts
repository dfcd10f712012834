// Has the service evaluate the form's inputs, in a call that can be cancelled.
import { useMutation } from "@tanstack/react-query";
import { useCallback, useEffect, useRef } from "react";
import { call, path } from "../service/client.ts";
import type { Values } from "../service/replies.ts";

/** The reply counts only for as long as the form holds the inputs that were sent, and `about` and the version stay the same. */
export function useAsking(model: string, inputs: Values, about: unknown, options: { version?: string; trial?: true }) {
  const controller = useRef<AbortController>(undefined);
  const { mutate, reset, data, variables, isPending, error } = useMutation({
    mutationFn(asked: { inputs: Values; about: unknown; version?: string }) {
      controller.current = new AbortController();
      return call<"evaluate-decision">(path`/models/${model}/evaluate`, {
        body: { inputs: asked.inputs, trace: true, ...options },
        exact: true,
        signal: controller.current.signal,
      });
    },
  });
  const cancel = useCallback(() => {
    controller.current?.abort();
    reset();
  }, [reset]);
  const { version } = options;
  const start = useCallback(() => mutate({ inputs, about, version }), [mutate, inputs, about, version]);
  const isCurrent = variables?.inputs === inputs && variables.about === about && variables.version === version;
  const isOutdated = isPending && !isCurrent;
  useEffect(() => {
    if (isOutdated) cancel();
  }, [isOutdated, cancel]);
  return { start, cancel, isPending, answer: isCurrent ? data : undefined, error: isCurrent ? error : null };
}
