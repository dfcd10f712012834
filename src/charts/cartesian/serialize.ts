// Writes Vega's scene as the markup that Vega itself would, in less time.
import type { View } from "vega";
import { escapeMarkup } from "../../diagnostics/markup.ts";
import type { Size } from "../chart.ts";
import { loadVega, type SvgRenderer } from "./vega.ts";

type Attributes = Record<string, unknown> | null;

/** Vega's markup builder runs six replacements over every attribute; this one looks first. */
class Markup {
  written = "";
  readonly #open: string[] = [];
  #isInTag = false;

  open(tag: string, ...sets: Attributes[]): this {
    this.raw(`<${tag}`);
    for (const set of sets) this.written += attributesOf(set);
    this.#open.push(tag);
    this.#isInTag = true;
    return this;
  }

  text(text: string): this {
    return text ? this.raw(escapeMarkup(text, "content")) : this;
  }

  raw(markup: string): this {
    this.written += this.#isInTag ? `>${markup}` : markup;
    this.#isInTag = false;
    return this;
  }

  close(): this {
    const tag = this.#open.pop();
    this.written += this.#isInTag ? "/>" : `</${tag}>`;
    this.#isInTag = false;
    return this;
  }
}

function attributesOf(set: Attributes): string {
  let text = "";
  for (const name in set) {
    const value = set[name];
    if (value !== null && value !== undefined)
      text += ` ${name}="${typeof value === "string" ? escapeMarkup(value) : value}"`;
  }
  return text;
}

interface Item
  extends Record<"x" | "y" | "width" | "height" | "size", number>,
    Record<"description" | "fill" | "shape" | "text", string> {}
interface Scene {
  marktype: string;
  role: string;
  items: Item[];
}

/** For the marks that come in thousands: a pattern that captures what the items of one look share, and how to fill it. */
interface Stencil {
  lookOf(item: Item): string;
  pattern: RegExp;
  fill(shared: string[], item: Item): string;
}

const stencils: Record<string, Stencil> = {
  "mark symbol": {
    lookOf: ({ size, shape }) => `${size}${shape}`,
    pattern: /^(<g [^>]*>)<path aria-label="[^"]*(".* transform="translate\()[^)]*(\).* fill=")[^"]*(".*)<\/g>$/s,
    fill: (shared, { description, x, y, fill }) =>
      `<path aria-label="${escapeMarkup(description)}${shared[2]}${x},${y}${shared[3]}${fill}${shared[4]}`,
  },
  "mark rect": {
    lookOf: () => "",
    pattern: /^(<g [^>]*>)<path aria-label="[^"]*(".* d=")[^"]*" fill="[^"]*(".*)<\/g>$/s,
    fill: (shared, { description, x, y, width, height, fill }) =>
      `<path aria-label="${escapeMarkup(description)}${shared[2]}M${x},${y}h${width}v${height}h${-width}Z" fill="${fill}${shared[3]}`,
  },
  "cell-label text": {
    lookOf: ({ fill }) => fill,
    pattern: /^(<g [^>]*>)(<text .* transform="translate\()[^)]*(\)[^>]*?)(?:\/>|>.*)<\/g>$/s,
    fill: (shared, { x, y, text }) =>
      `${shared[2]}${x},${y}${shared[3]}${text ? `>${escapeMarkup(text.trim(), "content")}</text>` : "/>"}`,
  },
};

/** Vega's renderer, which writes only one item of each look; the others are copied from it. */
function stencilling(): SvgRenderer {
  const renderer = new (loadVega().SVGStringRenderer)();
  const write = renderer.mark.bind(renderer) as (markup: Markup, scene: Scene) => Markup;
  renderer.mark = (markup: Markup, scene: Scene) => {
    const stencil = stencils[`${scene.role} ${scene.marktype}`];
    if (!stencil || scene.items.length < 5) return write(markup, scene);
    const looks = new Map<string, string[]>();
    let shared!: string[];
    let items = "";
    for (const item of scene.items) {
      const look = stencil.lookOf(item);
      if (!looks.has(look))
        looks.set(look, stencil.pattern.exec(write(new Markup(), { ...scene, items: [item] }).written)!);
      shared = looks.get(look)!;
      items += stencil.fill(shared, item);
    }
    return markup.raw(`${shared[1]}${items}</g>`);
  };
  return renderer;
}

/** What goes inside the root element. */
export function serialize(view: View, { width, height }: Size): string {
  const { left, top } = view.padding() as Record<string, number>;
  const [markup, renderer] = [new Markup(), stencilling()];
  markup.open("rect", { width, height, fill: view.background() }).close();
  markup.open("g", { fill: "none", "stroke-miterlimit": 4, transform: `translate(${left},${top})` });
  renderer.mark(markup, (view.scenegraph() as unknown as { root: Scene }).root);
  markup.close();
  renderer.defs(markup);
  return markup.written;
}
