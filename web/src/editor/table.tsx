// A decision's table in dmn-js, marked with what the trial and the check found.
import { type MouseEvent, useEffect } from "react";
import type { Marks } from "../tables/marks.ts";
import { useModeler } from "./modeler.ts";

function set(element: Element | undefined, name: string, value: string | undefined): void {
  if (value === undefined) element?.removeAttribute(name);
  else if (element?.getAttribute(name) !== value) element?.setAttribute(name, value);
}

/** dmn-js leaves alone the attributes that it does not set itself. */
function paint(root: HTMLElement, marks: Marks): void {
  for (const [column, header] of root.querySelectorAll("thead th.input-cell:not(.create-inputs)").entries())
    set(header, "data-value", marks.values[column]);
  for (const [rule, row] of root.querySelectorAll("tbody tr").entries()) {
    const { isFired, failures, remark } = marks.rule(rule);
    set(row, "data-fired", isFired ? "" : undefined);
    set(row, "data-tone", remark?.tone);
    set(row.firstElementChild!, "title", remark?.message);
    set(row.lastElementChild!, "data-remark", remark?.label);
    for (const [column, cell] of row.querySelectorAll("td.input-cell:not(.create-inputs)").entries()) {
      set(cell, "data-failed", failures[column] && "");
      set(cell, "title", failures[column]);
    }
  }
}

export default function TableEditor({ decision, marks }: { decision: string; marks: Marks }) {
  const { container, shown } = useModeler(decision);

  useEffect(() => {
    const root = container.current!;
    if (!shown) return;
    paint(root, marks);
    const observer = new MutationObserver(() => paint(root, marks));
    observer.observe(root, { childList: true, subtree: true });
    return () => observer.disconnect();
  }, [container, shown, marks]);

  const [firstFired] = marks.fired;
  useEffect(() => {
    const root = container.current!;
    if (shown && !root.contains(document.activeElement))
      root.querySelectorAll("tbody tr")[firstFired]?.scrollIntoView({ block: "nearest" });
  }, [container, shown, firstFired]);

  function tryRemark({ target }: MouseEvent) {
    const row = (target as Element).closest("td.rule-index")?.closest("tr");
    if (row) marks.rule(row.sectionRowIndex).remark?.show?.();
  }

  return <div className="dmn-editor table-editor stage-table" ref={container} onClickCapture={tryRemark} />;
}
