// The editor of a decision table, which behaves as a spreadsheet does. A long table draws only the rules on the screen.
import { useFocusWithin, useWindowEvent } from "@mantine/hooks";
import { useVirtualizer } from "@tanstack/react-virtual";
import {
  type CSSProperties,
  type MouseEvent,
  useEffect,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { flushSync } from "react-dom";
import { count, counted } from "../shell/words.ts";
import { useLoaded } from "../workspace/loaded.tsx";
import { Bar, soughtIn } from "./bar.tsx";
import { copy, cut, paste } from "./blocks.ts";
import { CellEditor } from "./cell-editor.tsx";
import { type Clip, clipOf } from "./clipboard.ts";
import { ColumnDialog } from "./column-dialog.tsx";
import { widthOf } from "./columns.ts";
import { editColumn } from "./commands.ts";
import { Head } from "./head.tsx";
import { startEditing, useKeys } from "./keys.ts";
import { type Marks, useMarks } from "./marks.ts";
import { GridMenu } from "./menu.tsx";
import { NUMBERS, placeOf, usePointer } from "./pointer.ts";
import { cellId, Row, sliceOf } from "./row.tsx";
import { HEAD, through } from "./selection.ts";
import { type GridProps, type Message, type Sheet, useSheet } from "./sheet.ts";

/** Up to this many rules are all drawn, and their cells wrap. */
const SHORT_TABLE = 60;
const ROW_HEIGHT = 30;
const HEAD_HEIGHT = 62;
/** A wider column gives way down to this before the table scrolls sideways. */
const SQUEEZED_WIDTH = 112;

const HELP =
  "Type to replace a cell, or press Enter to edit it. Shift+F10 opens the menu. Escape and then Tab leave the table.";

/** The editor of a table that is an owner's logic, or lies in it at `entry`. */
export function TableGrid(props: GridProps) {
  const sheet = useSheet(props);
  const { table, columns, selection, area, overlay } = sheet;
  const { rules } = table;
  const { active, end } = selection;
  const marks = useMarks(props.owner, table, props.entry);
  const frame = useHoldingBack();
  const id = useId();
  const grid = useRef<HTMLDivElement>(null);
  const searchField = useRef<HTMLInputElement>(null);
  const [search, setSearch] = useState("");
  const focusGrid = () => grid.current!.focus({ preventScroll: true });
  const cellAt = (row: number, column: number) => document.getElementById(cellId(id, row, column));

  function openMenu() {
    const { left, bottom } = cellAt(active.row, active.column)!.getBoundingClientRect();
    sheet.open({ kind: "menu", x: left, y: bottom });
  }
  function closeOverlay() {
    sheet.open(undefined);
    focusGrid();
  }
  const keys = useKeys(sheet, () => Math.floor((grid.current!.clientHeight - HEAD_HEIGHT) / ROW_HEIGHT), {
    "Ctrl+F": () => searchField.current!.select(),
    "Shift+F10": openMenu,
    ContextMenu: openMenu,
  });
  const pointer = usePointer(sheet, grid);
  useClipboard(sheet, () => document.activeElement === grid.current);

  const isLong = rules.length > SHORT_TABLE;
  const visible = useVirtualizer({
    count: rules.length + 1,
    getScrollElement: () => grid.current,
    estimateSize: () => ROW_HEIGHT,
    paddingStart: HEAD_HEIGHT,
    overscan: 3,
    useFlushSync: false,
  });
  // The corners of the selection are always drawn, since they hold the editor and are scrolled to.
  const rows = isLong
    ? [...new Set([...visible.getVirtualIndexes(), active.row, end.row])]
        .filter((row) => row !== HEAD)
        .sort((a, b) => a - b)
    : through(0, rules.length);

  const isFirst = useRef(true);
  useLayoutEffect(() => {
    // Whole rules or columns are selected where they are, and the view stays.
    const isWhole = (from: number, to: number, last: number) => from === 0 && to === last && last > 0;
    const { scrollTop, scrollLeft } = grid.current!;
    const { row, column } = overlay?.kind === "cell" ? active : end;
    if (!isFirst.current) cellAt(row, column)!.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (overlay?.kind !== "cell" && isWhole(active.row, end.row, sheet.last.row)) grid.current!.scrollTop = scrollTop;
    if (overlay?.kind !== "cell" && isWhole(active.column, end.column, sheet.last.column))
      grid.current!.scrollLeft = scrollLeft;
    isFirst.current = false;
  }, [selection, overlay?.kind === "cell"]);

  // The view follows the rule that the trial fires, unless the user is at work in the table.
  const [fired] = marks.fired;
  // The findings take room from a table that has just opened. Once a cell is chosen, that must not move the view.
  const openingHeight = active.row === 0 && visible.scrollRect?.height;
  useEffect(() => {
    const view = grid.current!;
    if (fired === undefined || overlay || view.parentElement!.matches(":focus-within")) return;
    const top = isLong ? HEAD_HEIGHT + fired * ROW_HEIGHT : (cellAt(fired, 0)?.parentElement?.offsetTop ?? 0);
    const isShown = top >= view.scrollTop + HEAD_HEIGHT && top + ROW_HEIGHT <= view.scrollTop + view.clientHeight;
    if (!isShown) view.scrollTop = top - (view.clientHeight + HEAD_HEIGHT - ROW_HEIGHT) / 2;
  }, [fired, openingHeight]);

  const { style, resize } = useWidths(sheet);
  /** A finger has no double click, so a tap on the active cell opens it. */
  const isTapOnActive = useRef(false);
  // React passes on the events of the editor's list, which lies elsewhere in the document.
  const isOnCells = ({ target }: MouseEvent) =>
    grid.current!.contains(target as Node) && !(target as Element).closest(".cell-editor");
  function open(event: MouseEvent) {
    const place = isOnCells(event) && !(event.target as Element).closest("button, i") && placeOf(event.target);
    if (!place || place.column === NUMBERS || overlay) return;
    if (place.row === HEAD) editColumn(sheet, place.column);
    else startEditing(sheet);
  }

  return (
    <div className="rule-grid" ref={frame}>
      <Bar {...{ sheet, search, focusGrid }} searchRef={searchField} onSearch={setSearch} />
      <div
        ref={grid}
        role="grid"
        className="grid-scroller"
        tabIndex={0}
        aria-label={`Rules of ${props.entry ?? props.owner.name}`}
        aria-description={HELP}
        aria-multiselectable
        aria-rowcount={rules.length + 2}
        aria-activedescendant={cellId(id, active.row, active.column)}
        data-long={isLong ? "" : undefined}
        data-busy={overlay && ""}
        style={style}
        onKeyDown={keys.onKeyDown}
        onBlur={({ currentTarget, relatedTarget }) => currentTarget.contains(relatedTarget) || keys.setWorking(false)}
        onPointerDown={(event) => {
          if (!isOnCells(event)) return;
          isTapOnActive.current = event.pointerType === "touch" && !!(event.target as Element).closest("[data-active]");
          // Leaving the editor writes its cell at once, and an editor that is still there has refused its text.
          flushSync(focusGrid);
          keys.setWorking(true);
          const editor = grid.current!.querySelector("textarea");
          if (editor) editor.focus();
          else pointer.onPointerDown(event);
        }}
        onMouseDown={(event) => isOnCells(event) && placeOf(event.target) && event.preventDefault()}
        onClick={(event) => isTapOnActive.current && open(event)}
        onDoubleClick={open}
        onContextMenu={(event) => {
          if (!isOnCells(event) || overlay?.kind === "cell") return;
          event.preventDefault();
          if (!overlay) sheet.open({ kind: "menu", x: event.clientX, y: event.clientY });
        }}
      >
        <div className="grid-content" style={{ height: isLong ? visible.getTotalSize() : undefined }}>
          <Head {...{ id, sheet }} values={marks.values} onResize={resize} />
          {rows.map((at) => (
            <Row
              key={at}
              {...{ id, at, columns }}
              rule={rules[at]}
              marks={rules[at] && marks.rule(at)}
              selected={sliceOf(area, at)}
              target={sliceOf(pointer.target, at)}
              active={at === active.row ? active.column : undefined}
              sought={soughtIn(search)}
              offset={isLong ? HEAD_HEIGHT + at * ROW_HEIGHT : undefined}
              editor={
                at === active.row && overlay?.kind === "cell" ? (
                  <CellEditor {...{ sheet, keys }} typed={overlay.typed} />
                ) : undefined
              }
            />
          ))}
        </div>
      </div>
      <Status sheet={sheet} marks={marks} />
      {overlay?.kind === "menu" && <GridMenu {...overlay} sheet={sheet} onClose={closeOverlay} />}
      {overlay?.kind === "column" && <ColumnDialog {...overlay} sheet={sheet} onClose={closeOverlay} />}
    </div>
  );
}

/** Holds the page's own model back for as long as the focus is within the element that gets this ref. */
function useHoldingBack() {
  const { holdBack } = useLoaded();
  const { ref, focused } = useFocusWithin();
  useEffect(() => {
    if (!focused) return;
    holdBack(true);
    return () => holdBack(false);
  }, [focused, holdBack]);
  return ref;
}

/** The browser sends these events to the text selection, wherever that is, and not to the element with the focus. */
function useClipboard(sheet: Sheet, hasFocus: () => boolean): void {
  const on = (handle: (data: DataTransfer) => void) => (event: ClipboardEvent) => {
    if (!hasFocus() || event.defaultPrevented) return;
    event.preventDefault();
    handle(event.clipboardData!);
  };
  const put = (make: (sheet: Sheet) => Clip) =>
    on((data) => {
      for (const [type, content] of Object.entries(make(sheet))) data.setData(type, content);
    });
  useWindowEvent("copy", put(copy));
  useWindowEvent("cut", put(cut));
  useWindowEvent(
    "paste",
    on((data) => paste(sheet, clipOf(data))),
  );
}

/** Columns share the room by the length of their cells, and keep their widths while those are edited. */
function useWidths({ columns, table: { rules } }: Sheet) {
  const natural = useMemo(() => columns.map((column) => widthOf(column, rules)), [columns, rules.length]);
  const [dragged, setDragged] = useState<Record<string, number>>({});
  const keyOf = (column: number) => `${columns[column].side} ${columns[column].name}`;
  const numbers = 34 + count(rules.length).length * 7;
  const least = natural.map(
    (width, at) =>
      dragged[keyOf(at)] ?? Math.min(width, Math.max(SQUEEZED_WIDTH, columns[at].side === "aside" ? 0 : width * 0.6)),
  );
  const tracks = natural.map((width, at) =>
    keyOf(at) in dragged ? `${least[at]}px` : `minmax(${least[at]}px, ${width}fr)`,
  );
  return {
    style: {
      "--numbers": `${numbers}px`,
      "--tracks": tracks.join(" "),
      "--least": `${least.reduce((sum, width) => sum + width, numbers)}px`,
    } as CSSProperties,
    resize: (column: number, width: number) =>
      setDragged((now) => (now[keyOf(column)] === width ? now : { ...now, [keyOf(column)]: width })),
  };
}

/** What was last done or, with nothing to tell, what is known of the active cell. */
function Status({ sheet, marks }: { sheet: Sheet; marks: Marks }) {
  const { table, area, selection } = sheet;
  const { row, column } = selection.active;
  const { faults, failures, remark } = (table.rules[row] && marks.rule(row)) ?? {};
  const [height, width] = [area.bottom - area.top + 1, area.right - area.left + 1];
  const about: Partial<Message> =
    height * width > 1
      ? { text: `${counted(height, "rule")} × ${counted(width, "column")} selected` }
      : faults?.[column]
        ? { text: faults[column], tone: "bad" }
        : { text: failures?.[column] ?? remark?.message };
  const { text, tone = "plain" } = sheet.message ?? about;
  return (
    <div className="grid-status" data-tone={tone} data-said={sheet.message && ""}>
      <span role="status" aria-label="Status of the table" className={sheet.message?.tone ? undefined : "clipped"}>
        {text}
      </span>
      <span>{counted(table.rules.length, "rule")}</span>
    </div>
  );
}
