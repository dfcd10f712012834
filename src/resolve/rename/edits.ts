// Writes the new name at each part that spells the old one.
import { findNode, type Node, type Span, type TypeNode } from "../../feel/syntax/tree.ts";
import { isNameStart, wordEnd } from "../../feel/syntax/words.ts";
import { quote } from "../../feel/values/print.ts";
import type { FeelType } from "../../feel/values/type.ts";
import type { Expression, TypeSpec } from "../../model/index.ts";
import { locationOf } from "../scope.ts";
import type { Expr } from "../tree.ts";
import { type Draft, refuse } from "./draft.ts";
import { PromptSite } from "./prompts.ts";
import { ExampleSite } from "./statements.ts";
import type { Field } from "./structures.ts";
import { NameScanner, type Text, Texts } from "./texts.ts";

const isWord = (name: string): boolean => isNameStart(name.charCodeAt(0)) && wordEnd(name, 0) === name.length;

export class Editor {
  readonly from: string;
  readonly to: string;
  /** The parts in which the name has changed. */
  readonly renamed = new Set<Expr>();
  readonly texts: Texts;
  private readonly draft: Draft;

  constructor(draft: Draft, from: string, to: string) {
    this.draft = draft;
    this.from = from;
    this.to = to;
    this.texts = new Texts(draft);
  }

  /** Renames those that have the old name. */
  names(holders: readonly ({ name?: string } | undefined)[]): void {
    for (const holder of holders) if (holder?.name === this.from) holder.name = this.to;
  }

  /** The syntax of a reference, if it is written with the old name: bare, or before the name of an imported element. */
  writtenName(reference: Expr): Node | undefined {
    const isReference = (node: Node): boolean =>
      node.start === reference.start && node.end === reference.end && (node.kind === "name" || node.kind === "path");
    const found = this.texts.textOf.get(reference)?.syntax.flatMap((root) => findNode(root, isReference) ?? []) ?? [];
    return found
      .map((node) => (node.kind === "path" ? node.base : node))
      .find((node) => node.kind === "name" && node.name === this.from);
  }

  reference(reference: Expr): void {
    const name = this.writtenName(reference);
    if (!name) return;
    this.renamed.add(reference);
    this.replace(this.texts.textOf.get(reference)!, name);
  }

  /** Renames the field, key or named argument that a part spells. */
  site(site: object): void {
    if (site instanceof PromptSite) this.prompt(site);
    else if (site instanceof ExampleSite) site.path[site.step] = this.to;
    else this.part(site as Expr);
  }

  private part(expr: Expr): void {
    this.renamed.add(expr);
    const [box, text] = [this.texts.boxOf.get(expr), this.texts.textOf.get(expr)];
    if (box) this.names(namesIn(box));
    else if (text && expr.kind !== "record") this.replace(text, this.spanIn(text.source, expr));
    else {
      const cause = expr.kind === "record" ? "is the name of an element here" : "is also used in an imported model";
      refuse(`${quote(this.from)} ${cause}`, locationOf(expr));
    }
  }

  private spanIn(source: string, expr: Expr): Span {
    const scanner = new NameScanner(source);
    const own = { start: expr.start!, end: expr.end! };
    switch (expr.kind) {
      case "path":
        return { start: scanner.startAfter(expr.base.end!), end: own.end };
      case "context": {
        const at = expr.entries.findIndex(({ name }) => name === this.from);
        return scanner.keyAfter(expr.entries[at - 1]?.value.end ?? own.start);
      }
      case "call":
        return scanner.keyAfter((expr.args[expr.names!.indexOf(this.from) - 1] ?? expr.callee).end!);
      case "literal": {
        if (/^(["']).*\1$/s.test(source.slice(own.start, own.end))) return own;
        // JUEL's `a.year` is read as `a["year"]`, and its key has the offsets of `a`.
        const start = scanner.startAfter(own.end);
        return { start, end: start + this.from.length };
      }
      default:
        return own;
    }
  }

  /** The new name keeps the quotes or backticks of the old one. Camunda needs backticks around more than one word. */
  private replace(text: Text, { start, end }: Span): void {
    const { to } = this;
    const old = text.source.slice(start, end);
    const needsBackticks = this.draft.model.root.dialect.name.startsWith("camunda") && !text.isCallee && !isWord(to);
    const quoted = /(["']).*\1/s.exec(old);
    let written = old.startsWith("`") || needsBackticks ? `\`${to}\`` : to;
    // JUEL may also read a variable by `variableContext.resolve("name")`.
    if (quoted && (quoted.index === 0 || old.startsWith("variableContext.")))
      written = old.replace(quoted[0], () => quoted[1] + quote(to).slice(1, -1) + quoted[1]);
    text.edits.set(start, { start, end, text: written });
  }

  private prompt({ template, operand }: PromptSite): void {
    const text = this.texts.textOf.get(template) ?? refuse(`${quote(this.from)} is also used in an imported model`);
    const { end } = operand;
    const isField = operand.kind === "field";
    const start = isField ? end - this.from.length : operand.start;
    if (isField && !/^[\p{L}_][\p{L}\p{Nd}_]*$/u.test(this.to))
      refuse(
        `a prompt cannot read ${quote(this.to)} after a dot`,
        { text: text.source, start, end },
        "choose a name of one word",
      );
    text.edits.set(start, { start, end, text: isField ? this.to : quote(this.to) });
  }

  /** Renames the fields of item definitions and of agents' output types. */
  declaredFields(fields: readonly Field[]): void {
    const left = new Set(fields);
    const takes = (type: FeelType | undefined): boolean =>
      (type?.item ?? type)?.fields?.some((field) => left.delete(field)) ?? false;
    const items = [...this.draft.definitions.itemDefinitions];
    for (const item of items) {
      for (const each of item.components ?? []) items.push(each);
      if (item.components?.length && takes(this.draft.types.get(item))) this.names(item.components);
    }
    const specs: [TypeSpec | undefined, FeelType | undefined][] = [];
    for (const expr of this.texts.boxOf.keys())
      if (expr.kind === "agent") specs.push([expr.source.outputType, expr.types[0]]);
    for (const [spec, type] of specs) {
      const entries = Object.entries(spec?.components ?? {});
      for (const [at, [, inner]] of entries.entries()) specs.push([inner, (type?.item ?? type)?.fields?.[at].type]);
      if (entries.some(([name]) => name === this.from) && takes(type))
        spec!.components = Object.fromEntries(
          entries.map(([name, inner]) => [name === this.from ? this.to : name, inner]),
        );
    }
    if (left.size > 0)
      refuse(`the field ${quote(this.from)} is declared by an imported type, or by one within an expression`);
  }

  /** Renames a type, or the prefix of imported types, in each `typeRef` and each expression. */
  types(isPrefix: boolean): void {
    const { from, to } = this;
    const isMeant = (name: string): boolean => (isPrefix ? name.startsWith(`${from}.`) : name === from);
    const parts = new Set<object>([this.draft.definitions]);
    for (const part of parts) {
      for (const [key, value] of Object.entries(part)) {
        if (typeof value === "object" && value !== null) parts.add(value);
        else if ((key === "typeRef" || key === "outputTypeRef") && isMeant(String(value).trim()))
          Object.assign(part, { [key]: value.replace(from, () => to) });
      }
    }
    for (const text of this.texts.all)
      for (const { name, start, end } of namedTypesIn(text.syntax))
        if (isMeant(name))
          this.replace(text, { start, end: isPrefix ? text.source.indexOf(".", start + from.length) : end });
  }
}

function namesIn(box: Expression): ({ name?: string } | undefined)[] {
  switch (box.kind) {
    case "context":
      return box.entries.map(({ variable }) => variable);
    case "relation":
      return box.columns;
    case "decisionTable":
      return box.outputs;
    case "invocation":
      return box.bindings.map(({ parameter }) => parameter);
    default:
      return [];
  }
}

function namedTypesIn(roots: readonly Node[]): (TypeNode & { kind: "named" })[] {
  const types: TypeNode[] = [];
  for (const root of roots) {
    findNode(root, (node) => {
      if (node.kind === "instance of") types.push(node.type);
      if (node.kind === "function") types.push(...node.parameters.flatMap(({ type }) => type ?? []));
      return false;
    });
  }
  for (const type of types) {
    if ("item" in type) types.push(type.item);
    if (type.kind === "context") types.push(...type.fields.map((field) => field.type));
    if (type.kind === "function") types.push(...type.parameters, type.result);
  }
  return types.filter((type) => type.kind === "named");
}
