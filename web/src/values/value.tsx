// A value laid out in full, as far as a page can hold it.
import type { HostValue } from "ruling";
import { count } from "../shell/words.ts";
import { brief, isStructure } from "./brief.ts";

const MAX_LINES = 1000;
const MAX_ITEMS = 50;
const MAX_TEXT_LENGTH = 5000;

/** The parts of a value share its `lines`, so that lists of lists cannot multiply them. */
export function Value({ value = null, lines = MAX_LINES }: { value?: HostValue; lines?: number }) {
  if (value === null) return <span className="soft">null</span>;
  const isList = Array.isArray(value);
  const size = isList ? value.length : isStructure(value) ? Object.keys(value).length : 0;
  if (size === 0 || lines < Math.min(size, MAX_ITEMS))
    return <span className="value">{brief(value, size === 0 ? MAX_TEXT_LENGTH : undefined)}</span>;
  const shown = isList
    ? value.slice(0, MAX_ITEMS).map((item, at) => [at + 1, item] as const)
    : Object.entries(value).slice(0, lines);
  return (
    <dl className="fields">
      {shown.map(([name, field]) => (
        <div key={name}>
          <dt>{typeof name === "string" ? breakable(name) : name}</dt>
          <dd>
            <Value value={field} lines={Math.floor(lines / shown.length)} />
          </dd>
        </div>
      ))}
      {size > shown.length && (
        <div>
          <dt>and</dt>
          <dd>{count(size - shown.length)} more</dd>
        </div>
      )}
    </dl>
  );
}

/** Lets a long name wrap between the words that it is made of. */
export const breakable = (name: string) => (
  <>{...name.split(/(?<=\p{Ll})(?=\p{Lu})|(?<=_)/u).flatMap((word, at) => (at === 0 ? word : [<wbr />, word]))}</>
);
