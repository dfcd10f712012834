// The reads that several views share, and their cache.
import { QueryClient, queryOptions, useQuery } from "@tanstack/react-query";
import { call, path, ServiceFailure } from "./client.ts";
import type { Permission } from "./replies.ts";
import { currentSession, onSessionChange } from "./session.ts";

const mayPass = (error: Error) => error instanceof ServiceFailure && [0, 429, 503].includes(error.status);

// The service may be on this very machine, so the browser's word on being offline counts for nothing.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: (count, error) => count < 2 && mayPass(error), networkMode: "always", structuralSharing: false },
    mutations: { networkMode: "always" },
  },
});

let cachedFor = currentSession().key;
onSessionChange(() => {
  if (currentSession().key === cachedFor) return;
  cachedFor = currentSession().key;
  // Another key may not see all that this one has read.
  queryClient.removeQueries({ type: "inactive" });
  queryClient.invalidateQueries();
});

export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: () => call<"describe-key">("/me"),
  staleTime: 60_000,
});

export const modelsQuery = queryOptions({
  queryKey: ["models"],
  queryFn: async () => (await call<"list-models">("/models")).models,
});

export const versionsQuery = (model: string) =>
  queryOptions({ queryKey: ["models", model], queryFn: () => call<"list-versions">(path`/models/${model}/versions`) });

export const sourceQuery = (model: string, version: number) =>
  queryOptions({
    queryKey: ["source", model, version],
    queryFn: () => call<"read-version">(path`/models/${model}/versions/${version}`),
    staleTime: "static",
  });

export const refreshModels = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ["models"] });
export const refreshKeys = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ["keys"] });

/** Whether the key has any of the permissions. */
export function useMay(...permissions: Permission[]): boolean {
  const { data } = useQuery(meQuery);
  return permissions.some((each) => data?.permissions.includes(each));
}
