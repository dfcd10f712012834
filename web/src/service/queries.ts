// The reads that several views share, and their cache.
import { QueryClient, queryOptions, useQuery } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { type CallOptions, call, path, ServiceFailure } from "./client.ts";
import type { Permission, Replies, Versions } from "./replies.ts";
import { currentSession, onSessionChange } from "./session.ts";

const PAGE = 50;

const mayPass = (error: Error) => error instanceof ServiceFailure && [0, 429, 503].includes(error.status);

// The service may be on this very machine, so the browser's word on being offline counts for nothing.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { retry: (count, error) => count < 2 && mayPass(error), networkMode: "always", structuralSharing: false },
    mutations: { networkMode: "always" },
  },
});

/** Another caller may not see all that this one has read. So the views start afresh, unless that would lose work. */
export function forgetWithCaller(holdsWork: () => boolean): void {
  let cachedFor = currentSession().turn;
  onSessionChange(() => {
    if (currentSession().turn === cachedFor) return;
    cachedFor = currentSession().turn;
    queryClient.removeQueries({ type: "inactive" });
    if (holdsWork()) queryClient.invalidateQueries();
    else queryClient.resetQueries();
  });
}

export const meQuery = queryOptions({
  queryKey: ["me"],
  queryFn: () => call<"describe-key">("/me"),
  staleTime: 60_000,
});

export const peopleQuery = queryOptions({
  queryKey: ["people"],
  queryFn: async () => (await call<"list-people">("/people")).people,
});

export const modelsQuery = queryOptions({
  queryKey: ["models"],
  queryFn: async () => (await call<"list-models">("/models")).models,
});

/** The options of a query that reads a list page by page. */
export const paged = <Name extends Extract<keyof Replies, `list-${string}`>>(
  route: string,
  limit = PAGE,
  query: CallOptions["query"] = {},
) => ({
  queryFn: ({ pageParam }: { pageParam: string }) =>
    call<Name>(route, { query: { ...query, limit, after: pageParam } }),
  initialPageParam: "",
  getNextPageParam: ({ nextCursor }: { nextCursor?: string }) => nextCursor,
});

/** Pages run from the newest version down, and a cursor is the number that they go on below. */
export async function versionNumbered(
  model: string,
  number: number,
): Promise<Versions["versions"][number] | undefined> {
  const { versions } = await call<"list-versions">(path`/models/${model}/versions`, {
    query: { limit: 1, after: number + 1 },
  });
  return versions.find((each) => each.number === number);
}

/** The newest versions, and the active one however old it is. */
export const versionsQuery = (model: string) =>
  queryOptions({
    queryKey: ["models", model],
    async queryFn(): Promise<Versions> {
      const page = await call<"list-versions">(path`/models/${model}/versions`, { query: { limit: PAGE } });
      const { versions, activeNumber } = page;
      const isOlder = activeNumber !== null && !versions.some(({ number }) => number === activeNumber);
      return isOlder ? { ...page, versions: [...versions, (await versionNumbered(model, activeNumber))!] } : page;
    },
  });

export const sourceQuery = (model: string, version: number) =>
  queryOptions({
    queryKey: ["source", model, version],
    queryFn: () => call<"read-version">(path`/models/${model}/versions/${version}`),
    staleTime: "static",
  });

export const refreshModels = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ["models"] });
export const refreshKeys = (): Promise<void> => queryClient.invalidateQueries({ queryKey: ["keys"] });

/** Whether the caller has any of the permissions. Within a model, a person has those that their groups give for it. */
export function useMay(...permissions: Permission[]): boolean {
  const { data } = useQuery(meQuery);
  const [, section, model] = useLocation()[0].split("/");
  const grants = data?.grants?.filter(
    ({ models }) => section !== "models" || !model || (models?.includes(model) ?? true),
  );
  return (grants ?? [data]).some((grant) => permissions.some((each) => grant?.permissions.includes(each)));
}
