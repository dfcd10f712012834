// Renders charts for tests, checks each output against the contract's schema, and reads marks and text back from SVG.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Ajv2020 } from "ajv/dist/2020.js";
import { type Font, openSync } from "fontkit";
import { SaxesParser } from "saxes";
import { expect } from "vitest";
import { type ChartFailure, type ChartOptions, type ChartSuccess, renderChart } from "../../src/charts/index.ts";
import { hasShared, shared } from "../support.ts";

const validate = hasShared
  ? new Ajv2020({ strict: false, formats: { "oods-brand": true } }).compile(
      JSON.parse(readFileSync(shared("contracts/chart-output.schema.json"), "utf8")),
    )
  : undefined;

export async function render(request: unknown, options?: ChartOptions) {
  const output = await renderChart(request, options);
  if (validate && !validate(output)) expect(validate.errors).toEqual([]);
  return output;
}

/** A chart with its picture and its text alternative. */
export async function draw(request: object & { output?: object }, options?: ChartOptions) {
  const output = await render({ ...request, output: { svg: true, includeA11y: true, ...request.output } }, options);
  expect(output.status === "error" ? output.errors : []).toEqual([]);
  const success = output as Required<ChartSuccess>;
  const elements = elementsOf(success.svg);
  const texts = elements.filter(({ tag, text }) => (tag === "text" || tag === "tspan") && text !== "");
  return {
    ...success,
    output: success,
    elements,
    texts,
    words: texts.map(({ text }) => text),
    codes: success.warnings.map(({ code }) => code),
    cells: success.a11y?.table.rows.map(({ cells }) => cells.map(({ text }) => text)),
    /** The data marks of either library, in the order in which they are drawn. */
    marks: elements.filter(
      ({ tag, role, attributes }) =>
        tag !== "g" && tag !== "text" && (role === "mark" || attributes.ecmeta_data_index !== undefined),
    ),
    wordsIn: (role: string) => texts.filter((each) => each.role === role).map(({ text }) => text),
  };
}

export async function refusal(request: unknown, options?: ChartOptions) {
  const output = (await render(request, options)) as ChartFailure;
  expect(Object.keys(output).sort()).toEqual(["errors", "output", "status", "warnings"]);
  for (const error of output.errors)
    expect(error).toMatchObject({ severity: "error", path: expect.any(String), hint: expect.stringMatching(/./) });
  return output.errors[0];
}

type Point = [number, number];
type Matrix = [number, number, number, number, number, number];

export interface Element {
  tag: string;
  attributes: Record<string, string>;
  /** Vega's role for the nearest group that has one. */
  role?: string;
  matrix: Matrix;
  text: string;
}

/** Throws where the SVG is not well-formed XML. */
export function elementsOf(svg: string): Element[] {
  const all: Element[] = [];
  const open: Element[] = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes: own }) => {
    const parent = open.at(-1);
    const attributes = { ...own };
    if (name === "tspan") {
      const above = all.at(-1)!;
      Object.assign(attributes, parent!.attributes, {
        transform: "",
        y: String(Number(above.attributes.y ?? 0) + Number(own.dy ?? 0)),
      });
    }
    const role = /role-(\S+)/.exec(attributes.class ?? "")?.[1] ?? parent?.role;
    const element = {
      tag: name,
      attributes,
      role,
      matrix: transformed(parent?.matrix ?? [1, 0, 0, 1, 0, 0], attributes.transform),
      text: "",
    };
    all.push(element);
    open.push(element);
  });
  parser.on("text", (text) => {
    if (open.length > 0) open.at(-1)!.text += text;
  });
  parser.on("closetag", () => open.pop());
  parser.write(svg).close();
  return all;
}

const numbersIn = (text: string) => (text.match(/-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?/g) ?? []).map(Number);

function transformed(start: Matrix, list = ""): Matrix {
  return [...list.matchAll(/(\w+)\(([^)]*)\)/g)].reduce(([a, b, c, d, e, f]: Matrix, [, name, text]): Matrix => {
    const values = numbersIn(text);
    const [cos, sin] = [Math.cos((values[0] * Math.PI) / 180), Math.sin((values[0] * Math.PI) / 180)];
    const steps: Record<string, number[]> = {
      translate: [1, 0, 0, 1, ...values],
      scale: [values[0], 0, 0, values[1], 0, 0],
      rotate: [cos, sin, -sin, cos, 0, 0],
      matrix: values,
    };
    const [g, h, i, j, k, l] = steps[name];
    return [a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j, a * k + c * l + e, b * k + d * l + f];
  }, start);
}

const applied = ([a, b, c, d, e, f]: Matrix, [x, y]: Point): Point => [a * x + c * y + e, b * x + d * y + f];

/** The ends of a path's segments, in the picture. */
export function pointsOf({ attributes, matrix }: Element): Point[] {
  const points: Point[] = [];
  for (const [, command, text] of (attributes.d ?? `M${attributes.points}`).matchAll(/([MLHVACQ])([^MLHVACQZ]*)/gi)) {
    const values = numbersIn(text);
    const [x, y] = points.at(-1) ?? [0, 0];
    if (command === "h") points.push([x + values[0], y]);
    else if (command === "v") points.push([x, y + values[0]]);
    else if (command === "l") points.push([x + values[0], y + values[1]]);
    else if (command === "M") for (let at = 0; at < values.length; at += 2) points.push([values[at], values[at + 1]]);
    else points.push(values.slice(-2) as Point);
  }
  return points.map((point) => applied(matrix, point));
}

export function boxOf(element: Element) {
  const [xs, ys] = [0, 1].map((axis) => pointsOf(element).map((point) => point[axis]));
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
}

/** Checks that sizes stand to each other as the values do. */
export function expectProportional(sizes: number[], values: number[], tolerance = 0.005) {
  expect(sizes).toHaveLength(values.length);
  const [largest, greatest] = [Math.max(...sizes), Math.max(...values)];
  expect(largest).toBeGreaterThan(0);
  const errors = sizes.map((size, at) => Math.abs(size / largest - values[at] / greatest));
  expect(Math.max(...errors), `${sizes} against ${values}`).toBeLessThan(tolerance);
}

export const fontFile = (face: string) =>
  createRequire(import.meta.url).resolve(`@expo-google-fonts/arimo/${face}/Arimo_${face}.ttf`);
const [regular, bold] = ["400Regular", "700Bold"].map((face) => openSync(fontFile(face)) as Font);

/** The corners of a line of text, as the font itself shapes it. */
function cornersOf({ attributes, matrix, text }: Element): Point[] {
  const styles = `${attributes.style} font-size:${attributes["font-size"]} ${attributes["font-weight"]}`;
  const size = Number(/([\d.]+)px/.exec(styles)![1]);
  const font = styles.includes("bold") ? bold : regular;
  const width = (font.layout(text).advanceWidth / font.unitsPerEm) * size;
  const left = Number(attributes.x ?? 0) - width * ({ middle: 0.5, end: 1 }[attributes["text-anchor"]] ?? 0);
  const baseline = Number(attributes.y ?? 0) + (attributes["dominant-baseline"] === "central" ? 0.35 * size : 0);
  const [top, bottom] = [baseline - 0.72 * size, baseline + 0.2 * size];
  const corners: Point[] = [
    [left, top],
    [left + width, top],
    [left + width, bottom],
    [left, bottom],
  ];
  return corners.map((corner) => applied(matrix, corner));
}

/** The labels that leave the picture or cover one another. */
export function labelFaults({ texts, render: { width, height } }: Awaited<ReturnType<typeof draw>>): string[] {
  const boxes = texts.map(cornersOf);
  const apart = (a: Point[], b: Point[]) =>
    [0, 1].some((side) => {
      const along = ([x, y]: Point) => x * (a[side + 1][0] - a[side][0]) + y * (a[side + 1][1] - a[side][1]);
      return (
        Math.max(...a.map(along)) <= Math.min(...b.map(along)) || Math.max(...b.map(along)) <= Math.min(...a.map(along))
      );
    });
  return boxes.flatMap((box, at) => [
    ...(box.some(([x, y]) => !(x >= 0 && y >= 0 && x <= width && y <= height))
      ? [`"${texts[at].text}" is clipped`]
      : []),
    ...boxes
      .slice(0, at)
      .flatMap((other, index) =>
        apart(box, other) || apart(other, box) ? [] : `"${texts[at].text}" covers "${texts[index].text}"`,
      ),
  ]);
}

export const times = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));

/** Rows from a header and lines of values. */
export const rowsOf = (fields: string[], ...lines: unknown[][]) =>
  lines.map((line) => Object.fromEntries(fields.map((field, at) => [field, line[at]])));

export const flowsOf = (...links: [string, string, unknown][]) => ({
  nodes: [...new Set(links.flatMap((link) => link.slice(0, 2) as string[]))].map((name) => ({ name })),
  links: links.map(([source, target, value]) => ({ source, target, value })),
});

/** Squares side by side, each with its name as a property. */
export const squares = (...names: string[]) => ({
  type: "FeatureCollection",
  features: names.map((name, at) => ({
    type: "Feature",
    properties: { name, rank: at + 1 },
    geometry: {
      type: "Polygon",
      coordinates: [
        [
          [at, 0],
          [at + 1, 0],
          [at + 1, 1],
          [at, 1],
          [at, 0],
        ],
      ],
    },
  })),
});

/** A request of each type that shows these names with these values. */
export function everyType(names: string[], values: number[]) {
  const rows = names.map((name, at) => ({
    name,
    group: names[at % 2],
    value: values[at],
    lon: (at * 47) % 170,
    lat: (at * 13) % 60,
    to: 5,
  }));
  const encodings = { x: "name", y: "value", color: "group" };
  const data = names.map((name, at) => ({
    id: name,
    parentId: at > 2 ? names[at % 3] : null,
    value: at > 2 || names.length <= at + 3 ? values[at] : 0,
  }));
  const hierarchy = { type: "adjacency_list", data };
  const flows = flowsOf(
    ...names.slice(1).map((name, at): [string, string, number] => [names[at >> 2], name, values[at]]),
  );
  const ends = {
    originLongitudeField: "lon",
    originLatitudeField: "lat",
    destinationLongitudeField: "to",
    destinationLatitudeField: "to",
  };
  return [
    ...["bar", "line", "area"].map((chartType) => ({ chartType, rows, encodings })),
    { chartType: "scatter", rows, encodings: { x: "lon", y: "name", size: "value", color: "group", shape: "group" } },
    { chartType: "heatmap", rows, encodings: { x: "name", y: "group", color: "value" } },
    { chartType: "treemap", hierarchy },
    { chartType: "sunburst", hierarchy },
    { chartType: "sankey", sankey: flows },
    { chartType: "chord", chord: flows },
    {
      chartType: "force_graph",
      network: { nodes: rows.map(({ name, group, value }) => ({ id: name, group, value })), links: flows.links },
    },
    {
      chartType: "choropleth",
      geo: {
        geojson: squares(...names),
        rows,
        valueField: "value",
        join: { dataKey: "name", featureProperty: "name" },
      },
    },
    {
      chartType: "bubble_map",
      geo: {
        geojson: squares("land"),
        rows,
        longitudeField: "lon",
        latitudeField: "lat",
        sizeField: "value",
        colorField: "group",
      },
    },
    { chartType: "flow_map", geo: { geojson: squares("land"), rows, ...ends, strengthField: "value" } },
  ];
}
