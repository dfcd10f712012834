// Shows each cell of a spreadsheet beside the FEEL that it was read as.
import { Checkbox, Table } from "@mantine/core";
import { useState } from "react";
import type { CellReading } from "ruling/formats";
import { Headings, useFirst } from "../shell/lists.tsx";

const FIRST_SHOWN = 100;

export function CellReadings({ cells }: { cells: CellReading[] }) {
  const [isOpen, setOpen] = useState(false);
  const [shown, more] = useFirst(cells, FIRST_SHOWN);
  const hasSheets = cells.some(({ sheet }) => sheet !== cells[0].sheet);
  return (
    <>
      <Checkbox
        label="Show how each cell was read"
        checked={isOpen}
        onChange={(event) => setOpen(event.target.checked)}
      />
      {isOpen && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard.
        <section aria-label="How each cell was read" tabIndex={0} style={{ maxHeight: 280, overflowY: "auto" }}>
          <Table stickyHeader layout="fixed" horizontalSpacing={6} style={{ overflowWrap: "anywhere" }}>
            <Headings of={{ Cell: "15%", Column: "25%", Typed: "27%", "Read as FEEL": "33%" }} />
            <Table.Tbody>
              {shown.map(({ sheet, cell, column, text, feel }) => (
                <Table.Tr key={`${sheet}!${cell}`}>
                  <Table.Td className="soft">{hasSheets ? `${sheet}!${cell}` : cell}</Table.Td>
                  <Table.Td className="soft">{column}</Table.Td>
                  <Table.Td>{text}</Table.Td>
                  <Table.Td className="mono">{feel || "null"}</Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
          {more}
        </section>
      )}
    </>
  );
}
