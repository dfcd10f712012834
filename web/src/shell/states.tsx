// What a view shows in place of its content: that it is loading, empty or failed.
import { Button, Loader } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Info, LockKeyhole, type LucideIcon, SearchX, TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import type { RulingError } from "ruling";
import { Link } from "wouter";
import { ServiceFailure } from "../service/client.ts";
import { count, inWords, listed, quoted } from "./words.ts";

export type Tone = "good" | "warn" | "bad" | "accent" | "plain";

export const toneIcons: Record<Tone, LucideIcon> = {
  good: CircleCheck,
  warn: TriangleAlert,
  bad: CircleAlert,
  accent: Info,
  plain: Info,
};

export function Loading({ children = "Loading" }: { children?: ReactNode }) {
  return (
    <div className="state loading" role="status">
      <Loader size="sm" color="gray" />
      <p>{children}…</p>
    </div>
  );
}

export function Empty(props: { icon: LucideIcon; title: string; children?: ReactNode; action?: ReactNode }) {
  return (
    <div className="state">
      <span className="state-icon">
        <props.icon size={20} />
      </span>
      <h2>{props.title}</h2>
      {props.children && <p>{props.children}</p>}
      {props.action}
    </div>
  );
}

export function Note({ tone, children, action }: { tone: Tone; children: ReactNode; action?: ReactNode }) {
  const Icon = toneIcons[tone];
  return (
    <div className="note" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      <Icon size={15} />
      <div>{children}</div>
      {action}
    </div>
  );
}

/** The service words these refusals for the programs that call it. */
function refusalInWords({ code, details = {} }: NonNullable<ServiceFailure["refusal"]>): string | undefined {
  if (code === "FORBIDDEN" && Array.isArray(details.needs))
    return `That needs the permission ${listed(details.needs.map(quoted), "disjunction")}.`;
  if (code === "VERSION_CONFLICT")
    return `Somebody has ${"active" in details ? "activated" : "saved"} another version in the meantime. Close this, and look at what changed.`;
  if (code === "MODEL_RETIRED")
    return "This model is retired. Restore it first: the list of models has it under “Retired”.";
  if (code === "INVALID_DATA" && details.field === "at")
    return "That time has passed by the service’s clock. Choose a later one.";
  if (code === "VERSION_HAS_ERRORS") return "This version has errors. Open it to see them.";
  if (code === "PAYLOAD_TOO_LARGE" && typeof details.limit === "number")
    return `That is too large. The service takes up to ${count(details.limit / 2 ** 20)} MB.`;
  return undefined;
}

/** The cause, with the place and the way out where the error names them. */
export function messageOf(error: Error): string {
  const reworded = error instanceof ServiceFailure && error.refusal && refusalInWords(error.refusal);
  if (reworded) return reworded;
  const { location = {}, hint } = error as Partial<RulingError>;
  const place = (["sheet", "cell", "line", "decision"] as const).flatMap((key) =>
    location[key] === undefined ? [] : `${key} ${location[key]}`,
  );
  return inWords({ message: error.message + (place.length > 0 ? ` (${place.join(", ")})` : ""), hint });
}

export const ErrorNote = ({ error }: { error: Error | null | undefined }) =>
  error && <Note tone="bad">{messageOf(error)}</Note>;

export function Failure({ error, retry }: { error: Error; retry: () => void }) {
  const status = error instanceof ServiceFailure ? error.status : undefined;
  const [icon, title] =
    status === 404
      ? [SearchX, "Not found"]
      : status === 403
        ? [LockKeyhole, "You may not see that"]
        : [CircleAlert, "That did not work"];
  const action =
    status === 404 || status === 403 ? (
      <Link href="/models">See the models</Link>
    ) : (
      <Button variant="default" onClick={retry}>
        Try again
      </Button>
    );
  return (
    <Empty icon={icon} title={title} action={action}>
      <span role="alert">{messageOf(error)}</span>
    </Empty>
  );
}

/** Data that was loaded stays on the screen when a later read fails. */
export function Loaded<Data>(props: {
  query: Pick<UseQueryResult<Data>, "data" | "error"> & { refetch(): unknown };
  doing?: string;
  children: (data: Data) => ReactNode;
}) {
  const { data, error, refetch } = props.query;
  if (data !== undefined) return props.children(data);
  return error ? <Failure error={error} retry={() => refetch()} /> : <Loading>{props.doing}</Loading>;
}

/** Keeps a fault in one view from taking the page, and any unsaved work, with it. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    return error ? <Failure error={error} retry={() => this.setState({ error: undefined })} /> : this.props.children;
  }
}
