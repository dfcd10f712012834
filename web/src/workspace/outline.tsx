// The list of a model's parts, with each decision's value.
import { NativeSelect } from "@mantine/core";
import {
  Braces,
  FileCode,
  type LucideIcon,
  Network,
  Shapes,
  Sigma,
  Sparkles,
  SquareFunction,
  Table2,
} from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { toneOf, useChecks } from "../checks/checks.tsx";
import { counted } from "../shell/words.ts";
import { useTrial } from "../trial/trial.tsx";
import { useDraft } from "./draft.tsx";
import { type Owner, usePlaces } from "./places.ts";

const ICONS: Record<string, LucideIcon> = {
  decisionTable: Table2,
  literalExpression: Sigma,
  agentDecision: Sparkles,
  functionDefinition: SquareFunction,
};

export function Outline() {
  const { decisions, knowledgeModels } = useDraft().draft.definitions;
  const { findings = [] } = useChecks().result ?? {};
  const places = usePlaces();
  const [, navigate] = useLocation();
  const here = places.open
    ? places.element(places.open.id)
    : places.view === "text" || places.view === "types"
      ? places[places.view]
      : places.graph;
  const views = [
    { href: places.graph, icon: Network, name: "Graph" },
    { href: places.types, icon: Shapes, name: "Inputs and types" },
    { href: places.text, icon: FileCode, name: "Text" },
  ];
  const groups = Object.entries<Owner[]>({ Decisions: decisions, Knowledge: knowledgeModels }).filter(
    ([, list]) => list.length > 0,
  );

  const item = (href: string, Icon: LucideIcon, name: string, end?: ReactNode) => (
    <Link key={href} href={href} aria-current={href === here ? "page" : undefined} title={name}>
      <Icon size={14} />
      <span className="clipped">{name}</span>
      {end}
    </Link>
  );
  function ownerItem({ id, name, logic }: Owner, isDecision: boolean) {
    const own = findings.filter(({ decision }) => decision === name);
    const end = (
      <>
        {own.length > 0 && (
          <i className="dot" role="img" data-tone={toneOf(own)} aria-label={counted(own.length, "finding")} />
        )}
        {isDecision && <Summary id={id} />}
      </>
    );
    return item(places.element(id), ICONS[logic?.kind ?? ""] ?? Braces, name, end);
  }

  return (
    <nav className="outline" aria-label="Parts of the model">
      <NativeSelect
        className="narrow-only"
        size="xs"
        aria-label="Part of the model"
        value={here}
        onChange={(event) => navigate(event.target.value)}
        data={[
          ...views.map(({ href, name }) => ({ value: href, label: name })),
          ...groups.map(([group, list]) => ({
            group,
            items: list.map(({ id, name }) => ({ value: places.element(id), label: name })),
          })),
        ]}
      />
      <div className="wide-only">
        {views.map(({ href, icon, name }) => item(href, icon, name))}
        {groups.map(([group, list]) => (
          <section key={group}>
            <h2 className="eyebrow">{group}</h2>
            {list.map((owner) => ownerItem(owner, list === decisions))}
          </section>
        ))}
      </div>
    </nav>
  );
}

const Summary = ({ id }: { id: string }) => (
  <span className="outline-value clipped">{useTrial().summaryOf(id).text}</span>
);
