// Writes a chart to an .svg or .png file, for every command that draws one.

import { extname } from "node:path";
import type { ChartIssue, ChartOutput, ChartRequest, ChartSuccess } from "../charts/index.ts";
import { RulingError } from "../diagnostics/index.ts";

/** Refuses a path that no picture can be written to. Call it before long work. */
export function checkChartPath(path: string): void {
  if (/^\.(svg|png)$/i.test(extname(path))) return;
  throw new RulingError("usage", `a chart cannot be written to "${path}"`, {}, "end the name in .svg or .png");
}

/** Renders a request to a file and prints its warnings. Throws where the request cannot be drawn. */
export async function writeChartFile(request: ChartRequest, path: string): Promise<ChartSuccess> {
  checkChartPath(path);
  const { renderChart } = await import("../charts/index.ts");
  const output = await renderChart({ ...request, output: { ...request.output, svg: true } });
  if (output.status === "error") {
    const [{ message, hint }] = output.errors;
    throw new RulingError("usage", `the chart cannot be drawn: ${message}`, { file: path }, hint);
  }
  reportChartIssues(output);
  await savePicture(output, path);
  return output;
}

export async function savePicture({ svg, render }: ChartSuccess, path: string, scale?: number): Promise<void> {
  const { renderPng } = await import("../charts/index.ts");
  const { replaceFile } = await import("../rows/replace-file.ts");
  await replaceFile(path, /\.png$/i.test(path) ? await renderPng(svg!, { scale, brand: render!.brand }) : svg!);
}

export function reportChartIssues(output: ChartOutput): void {
  const issues: ChartIssue[] = [...output.warnings, ...(output.status === "error" ? output.errors : [])];
  for (const { severity, code, message, path, hint } of issues) {
    const place = severity === "error" && path && `  at ${path}`;
    console.error([`${severity} ${code}: ${message}`, place, hint && `  hint: ${hint}`].filter(Boolean).join("\n"));
  }
}
