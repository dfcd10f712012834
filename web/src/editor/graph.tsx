// The requirements graph in dmn-js, with each decision's value on its box.
import { ActionIcon } from "@mantine/core";
import type { Box, Shape, Viewer } from "dmn-js/lib/Modeler";
import { Maximize, Minus, Plus } from "lucide-react";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { useLocation } from "wouter";
import { useTrial } from "../trial/trial.tsx";
import { useDraft } from "../workspace/draft.tsx";
import { usePlaces } from "../workspace/places.ts";
import { idOf, useModeler } from "./modeler.ts";

const MARGIN = { left: 84, right: 40, top: 28, bottom: 48 };
/** A lower box has its value on its edge. */
const ROOMY_BOX = 72;
const OVERLAY = "value";

/** Fills the room beside the palette, and never enlarges. */
function fit(viewer: Viewer): void {
  const canvas = viewer.get("canvas");
  canvas.resized();
  const { inner, outer } = canvas.viewbox(false);
  const room = { width: outer.width - MARGIN.left - MARGIN.right, height: outer.height - MARGIN.top - MARGIN.bottom };
  if (room.width <= 0 || room.height <= 0) return;
  const scale = Math.min(1, room.width / inner.width, room.height / inner.height);
  canvas.viewbox({
    x: inner.x + inner.width / 2 - (MARGIN.left + room.width / 2) / scale,
    y: inner.y + inner.height / 2 - (MARGIN.top + room.height / 2) / scale,
    width: outer.width / scale,
    height: outer.height / scale,
  });
}

function addSlots(viewer: Viewer): { id: string; html: HTMLElement }[] {
  const overlays = viewer.get("overlays");
  overlays.remove({ type: OVERLAY });
  const shapes = viewer.get("elementRegistry").getAll();
  return shapes
    .filter(({ businessObject, width }) => businessObject.$type === "dmn:Decision" && width)
    .map((shape) => {
      const html = Object.assign(document.createElement("div"), { className: "graph-slot" });
      html.style.width = `${shape.width}px`;
      const hasRoom = shape.height >= ROOMY_BOX;
      if (hasRoom) viewer.get("canvas").addMarker(shape, "has-value");
      overlays.add(shape, OVERLAY, { position: { left: 0, top: shape.height - (hasRoom ? 26 : 11) }, html });
      return { id: idOf(shape.businessObject), html };
    });
}

export default function Graph() {
  const { container, shown } = useModeler();
  const { definitions } = useDraft().draft;
  const places = usePlaces();
  const [, navigate] = useLocation();
  const [slots, setSlots] = useState<ReturnType<typeof addSlots>>([]);
  const viewer = shown?.viewer;
  const viewbox = useRef<Box>(undefined);
  const open = useEffectEvent(({ businessObject }: Shape) => navigate(places.element(idOf(businessObject))));

  useEffect(() => {
    if (!viewer) return;
    viewer.on("drillDown.click", ({ element }) => {
      open(element);
      return false;
    });
    // The graph follows the size of its place until the user takes hold of it.
    const observer = new ResizeObserver(() => (viewbox.current ? viewer.get("canvas").resized() : fit(viewer)));
    observer.observe(container.current!);
    return () => observer.disconnect();
  }, [viewer, container]);

  useEffect(() => {
    if (!shown) return;
    if (viewbox.current) shown.viewer.get("canvas").viewbox(viewbox.current);
    else fit(shown.viewer);
  }, [shown]);

  useEffect(() => {
    if (shown && definitions) setSlots(addSlots(shown.viewer));
  }, [shown, definitions]);

  const hold = () => {
    viewbox.current = viewer?.get("canvas").viewbox(false);
  };
  const zoom = (steps: number) => {
    viewer?.get("zoomScroll").stepZoom(steps);
    hold();
  };
  return (
    <div className="graph">
      <div
        className="dmn-editor"
        data-ready={shown && ""}
        ref={container}
        onPointerDownCapture={hold}
        onPointerUpCapture={hold}
        onWheel={hold}
      />
      <ActionIcon.Group className="zoom" orientation="vertical">
        <ActionIcon variant="default" aria-label="Zoom in" onClick={() => zoom(1)}>
          <Plus size={14} />
        </ActionIcon>
        <ActionIcon variant="default" aria-label="Zoom out" onClick={() => zoom(-1)}>
          <Minus size={14} />
        </ActionIcon>
        <ActionIcon
          variant="default"
          aria-label="Fit the graph"
          onClick={() => {
            viewbox.current = undefined;
            if (viewer) fit(viewer);
          }}
        >
          <Maximize size={14} />
        </ActionIcon>
      </ActionIcon.Group>
      {slots.map(({ id, html }) =>
        createPortal(<Result id={id} open={() => navigate(places.element(id))} />, html, id),
      )}
    </div>
  );
}

function Result({ id, open }: { id: string; open(): void }) {
  const { text, tone } = useTrial().summaryOf(id);
  return (
    <button type="button" className="graph-value clipped" data-tone={tone} title={text} onClick={open}>
      {text}
    </button>
  );
}
