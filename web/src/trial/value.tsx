// Values as the page shows them.
import { Decimal, type HostValue } from "ruling";
import { counted } from "../shell/words.ts";

const LONGEST = 120;
const SHOWN_ITEMS = 50;

export const isStructure = (value: unknown): value is Record<string, HostValue> =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Decimal);

/** On one line. Text has quotes only where it could be taken for something else. */
export function brief(value: HostValue | undefined, isInner = false): string {
  if (typeof value === "string" && /^(?:null|true|false|-?[\d.]*)$|^\s|\s$/.test(value)) return JSON.stringify(value);
  let text: string;
  if (Array.isArray(value))
    text = `[${value
      .slice(0, SHOWN_ITEMS)
      .map((item) => brief(item, true))
      .join(", ")}]`;
  else if (isStructure(value)) {
    const fields = Object.entries(value).map(([name, field]) => `${name}: ${brief(field, true)}`);
    text = isInner || fields.length === 0 ? `{${fields.join(", ")}}` : fields.join(", ");
  } else text = String(value ?? null);
  return text.length > LONGEST ? `${text.slice(0, LONGEST)}…` : text;
}

/** On one line, without the names of the structures that hold the fields. */
export function briefFields(value: Record<string, HostValue>): string {
  const fields = Object.entries(value).map(([name, field]) =>
    isStructure(field) ? briefFields(field) : `${name}: ${brief(field)}`,
  );
  return fields.slice(0, SHOWN_ITEMS).join(", ");
}

export function Value({ value = null }: { value?: HostValue }) {
  if (value === null) return <span className="soft">null</span>;
  if (typeof value === "string" && value.length > LONGEST) return <span className="value">{value}</span>;
  const entries = Array.isArray(value)
    ? value.map((item, at) => [String(at + 1), item] as const)
    : isStructure(value)
      ? Object.entries(value)
      : [];
  if (entries.length === 0) return <span className="value">{brief(value)}</span>;
  return (
    <dl className="fields">
      {entries.slice(0, SHOWN_ITEMS).map(([name, field]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>
            <Value value={field} />
          </dd>
        </div>
      ))}
      {entries.length > SHOWN_ITEMS && (
        <div>
          <dt>and</dt>
          <dd>{counted(entries.length - SHOWN_ITEMS, "more", "more")}</dd>
        </div>
      )}
    </dl>
  );
}
