// dmn-js works out what a decision service holds from the picture, anew at each move of a box. Other tools' pictures
// often disagree with their services, so a nudge would change answers. This keeps only the changes that were meant.
import type { DecisionService, Definitions, Reference, XmlElement } from "ruling/formats";

const childrenOf = (xml: XmlElement | undefined, name: string): XmlElement[] =>
  xml?.children.filter((child): child is XmlElement => typeof child !== "string" && child.name === name) ?? [];

const attributeOf = (xml: XmlElement | undefined, wanted: string) =>
  xml?.attributes.find(({ name }) => name === wanted)?.value;

function placesIn({ diagrams }: Definitions, service: string): (decision: string) => "outside" | "above" | "below" {
  const shapes = childrenOf(childrenOf(diagrams, "DMNDiagram")[0], "DMNShape");
  const shapeOf = (id: string) => shapes.find((shape) => attributeOf(shape, "dmnElementRef") === id);
  const boundsOf = (id: string) =>
    ["x", "y", "width", "height"].map((name) => Number(attributeOf(childrenOf(shapeOf(id), "Bounds")[0], name)));
  const [left, top, width, height] = boundsOf(service);
  const [line] = childrenOf(shapeOf(service), "DMNDecisionServiceDividerLine");
  const divider = Number(attributeOf(childrenOf(line, "waypoint")[0], "y") ?? top + height / 2);
  return (decision) => {
    const bounds = boundsOf(decision);
    const [x, y] = [bounds[0] + bounds[2] / 2, bounds[1] + bounds[3] / 2];
    const isInside = x > left && x < left + width && y > top && y < top + height;
    return isInside ? (y < divider ? "above" : "below") : "outside";
  };
}

/** What the service's decisions require from outside it. */
function needsOf(
  { decisions }: Definitions,
  service: Pick<DecisionService, "outputDecisions" | "encapsulatedDecisions">,
): Set<string> {
  const members = new Set([...service.outputDecisions, ...service.encapsulatedDecisions].map(({ target }) => target));
  const required = decisions
    .filter(({ id }) => members.has(id))
    .flatMap((each) => [...each.requiredDecisions, ...each.requiredInputs]);
  return new Set(required.map(({ target }) => target).filter((target) => !members.has(target)));
}

const isIn = (list: Reference[], id: string) => list.some(({ target }) => target === id);

export function withMeantServices(before: Definitions, after: Definitions): Definitions {
  const [had, has] = [before, after].map(
    ({ decisions, inputData }) => new Set([...decisions, ...inputData].map(({ id }) => id)),
  );
  const decisionServices = after.decisionServices.map((service) => {
    const old = before.decisionServices.find(({ id }) => id === service.id);
    if (!old) return service;
    const settle = (
      list: "outputDecisions" | "encapsulatedDecisions" | "inputDecisions" | "inputData",
      isMeant: (reference: Reference) => boolean,
    ) => {
      const isRemoved = (each: Reference) =>
        (had.has(each.target) && !has.has(each.target)) || (isMeant(each) && !isIn(service[list], each.target));
      return [
        ...old[list].filter((each) => !isRemoved(each)),
        ...service[list].filter((each) => isMeant(each) && !isIn(old[list], each.target)),
      ];
    };
    const [was, is] = [before, after].map((model) => placesIn(model, service.id));

    const roleOf = (id: string) =>
      isIn(old.outputDecisions, id) ? "above" : isIn(old.encapsulatedDecisions, id) ? "below" : "outside";
    // If the diagram showed a decision on the wrong side of a service's border, moving it says nothing about membership.
    const hasCrossed = ({ target }: Reference) => was(target) === roleOf(target) && was(target) !== is(target);
    const members = {
      outputDecisions: settle("outputDecisions", hasCrossed),
      encapsulatedDecisions: settle("encapsulatedDecisions", hasCrossed),
    };
    const [needed, needs] = [needsOf(before, old), needsOf(after, members)];
    const isNeedChanged = ({ target }: Reference) => needed.has(target) !== needs.has(target);
    return {
      ...service,
      ...members,
      inputDecisions: settle("inputDecisions", isNeedChanged),
      inputData: settle("inputData", isNeedChanged),
    };
  });
  return { ...after, decisionServices };
}
