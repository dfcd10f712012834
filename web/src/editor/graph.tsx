// The requirements graph in dmn-js, with each decision's value on its box.

import { ActionIcon } from "@mantine/core";
import { useCallbackRef } from "@mantine/hooks";
import type { Box, Viewer } from "dmn-js/lib/Modeler";
import { Maximize, Minus, Plus } from "lucide-react";
import { memo, useEffect, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { useLocation } from "wouter";
import type { Tone } from "../shell/states.tsx";
import { useFollowingTrial } from "../trial/trial.tsx";
import { useDraft } from "../workspace/draft.tsx";
import { usePlaces } from "../workspace/places.ts";
import { idOf, useModeler } from "./modeler.ts";

const MARGIN = { palette: 36, right: 40, top: 28, bottom: 48 };
/** A box that is lower than this shows its value on its edge, since there is no room inside. */
const ROOMY_BOX = 72;
const OVERLAY = "value";

interface Slot {
  id: string;
  html: HTMLElement;
}

/** Fills the room beside the palette, and never enlarges. */
function fit(viewer: Viewer): void {
  const canvas = viewer.get("canvas");
  canvas.resized();
  const { inner, outer } = canvas.viewbox(false);
  // In a low window the palette has two columns.
  const left = canvas.getContainer().querySelector<HTMLElement>(".djs-palette")!.offsetWidth + MARGIN.palette;
  const room = { width: outer.width - left - MARGIN.right, height: outer.height - MARGIN.top - MARGIN.bottom };
  if (room.width <= 0 || room.height <= 0) return;
  const scale = Math.min(1, room.width / inner.width, room.height / inner.height);
  canvas.viewbox({
    x: inner.x + inner.width / 2 - (left + room.width / 2) / scale,
    y: inner.y + inner.height / 2 - (MARGIN.top + room.height / 2) / scale,
    width: outer.width / scale,
    height: outer.height / scale,
  });
}

/** A value's overlay moves with its shape, so overlays are made only for new and resized shapes. */
function slotsOf(viewer: Viewer): Slot[] {
  const overlays = viewer.get("overlays");
  const shapes = viewer.get("elementRegistry").getAll();
  return shapes
    .filter(({ businessObject, width }) => businessObject.$type === "dmn:Decision" && width)
    .map((shape) => {
      const hasRoom = shape.height >= ROOMY_BOX;
      const size = `${shape.width} ${shape.height}`;
      const filter = { element: shape, type: OVERLAY };
      let html = overlays.get(filter)[0]?.html;
      if (html?.dataset.size !== size) {
        overlays.remove(filter);
        html = Object.assign(document.createElement("div"), { className: "graph-slot" });
        html.dataset.size = size;
        html.style.width = `${shape.width}px`;
        viewer.get("canvas")[hasRoom ? "addMarker" : "removeMarker"](shape, "has-value");
        overlays.add(shape, OVERLAY, { position: { left: 0, top: shape.height - (hasRoom ? 26 : 11) }, html });
      }
      return { id: idOf(shape.businessObject), html };
    });
}

export default function Graph() {
  const { container, shown } = useModeler();
  const { definitions } = useDraft().draft;
  const places = usePlaces();
  const [, navigate] = useLocation();
  const [slots, setSlots] = useState<Slot[]>([]);
  const viewer = shown?.viewer;
  const viewbox = useRef<Box>(undefined);
  const open = useCallbackRef((id: string) => navigate(places.element(id)));

  useEffect(() => {
    if (!viewer) return;
    viewer.on("drillDown.click", ({ element }) => {
      open(idOf(element.businessObject));
      return false;
    });
    // The graph is fitted to its container at each resize, until the user pans or zooms it.
    const observer = new ResizeObserver(() => (viewbox.current ? viewer.get("canvas").resized() : fit(viewer)));
    observer.observe(container.current!);
    return () => observer.disconnect();
  }, [viewer, container, open]);

  useEffect(() => {
    if (!shown) return;
    const canvas = shown.viewer.get("canvas");
    canvas.resized();
    if (viewbox.current) canvas.viewbox(viewbox.current);
    else fit(shown.viewer);
  }, [shown]);

  useEffect(() => {
    if (shown && definitions) setSlots(slotsOf(shown.viewer));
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
      <Results slots={slots} open={open} />
    </div>
  );
}

function Results({ slots, open }: { slots: Slot[]; open(id: string): void }) {
  const { summaryOf } = useFollowingTrial();
  return slots.map(({ id, html }) => createPortal(<Result id={id} {...summaryOf(id)} open={open} />, html, id));
}

const Result = memo(({ id, text, tone, open }: { id: string; text: string; tone: Tone; open(id: string): void }) => (
  <button type="button" className="graph-value clipped" data-tone={tone} title={text} onClick={() => open(id)}>
    {text}
  </button>
));
