// Keeps the graph in dmn-js in step with the draft, in both directions.
import "dmn-js/dist/assets/diagram-js.css";
import "dmn-js/dist/assets/dmn-js-shared.css";
import "dmn-js/dist/assets/dmn-js-drd.css";
import "dmn-js/dist/assets/dmn-font/css/dmn.css";
import "../styles/editor.css";
import Modeler, { type Semantic, type Viewer } from "dmn-js/lib/Modeler";
import { useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { RulingError } from "ruling";
import type { Definitions } from "ruling/formats";
import { useRemoval } from "../forms/removal.tsx";
import { notify } from "../shell/notices.tsx";
import { fontFamily } from "../shell/theme.ts";
import { inWords, listed } from "../shell/words.ts";
import { useDraft } from "../workspace/draft.tsx";
import { useRenamed } from "../workspace/rename.tsx";
import { graphExchange, removedBetween, renameBetween } from "./exchange.ts";

/** A listener of this priority runs before those of dmn-js. */
const FIRST = 10_000;

const OPTIONS = {
  drd: {
    drdRenderer: {
      defaultFillColor: "var(--surface)",
      defaultStrokeColor: "var(--text-soft)",
      defaultLabelColor: "var(--text)",
    },
    // Smaller than this, the values on the boxes cannot be read, and only slow each frame.
    overlays: { defaults: { show: { minZoom: 0.2 } } },
    textRenderer: { defaultStyle: { fontFamily, fontSize: 13.5, fontWeight: 500 } },
  },
};

/** The writer keeps an id that XML does not allow beside the one that it makes up. */
export const idOf = ({ id, $attrs }: Semantic): string => $attrs?.["ruling:id"] ?? id;

/** `shown` changes each time that the graph is drawn anew. */
export function useModeler() {
  const { draft, edit, rename } = useDraft();
  const container = useRef<HTMLDivElement>(null);
  const editor = useRef<{ show(model: Definitions): void }>(null);
  const [shown, setShown] = useState<{ viewer: Viewer }>();
  const [error, setError] = useState<Error>();
  const onEdit = useEffectEvent(edit);
  const onRename = useEffectEvent(rename);
  const remove = useEffectEvent(useRemoval());
  const renamed = useEffectEvent(useRenamed());

  useLayoutEffect(() => {
    const place = container.current!;
    const modeler = new Modeler({ container: place, ...OPTIONS });
    let held: Definitions | undefined;
    let read: ((xml: string) => Definitions) | undefined;
    let isClosed = false;
    let work: Promise<unknown> = document.fonts.ready;
    const queue = (job: () => Promise<void>) => {
      work = work.then(() => (isClosed ? undefined : job())).catch(setError);
    };

    async function load(model: Definitions) {
      if (model !== held) return;
      const { xml, begin } = graphExchange(model);
      await modeler.importXML(xml, { open: false });
      const view = modeler.getViews().find(({ type }) => type === "drd");
      if (!view) throw new Error("the graph cannot be drawn; each part of the model still opens from the list");
      // dmn-js measures the graph anew for each box that it adds, which costs nothing while the graph is hidden.
      place.hidden = true;
      await modeler.open(view);
      place.hidden = false;
      const reader = begin((await modeler.saveXML()).xml);
      if (model === held) read = reader;
      setShown({ viewer: modeler.getActiveViewer()! });
    }

    async function takeEdit() {
      const { xml } = await modeler.saveXML();
      if (!read) return;
      const [before, after] = [held!, read(xml)];
      const retitled = renameBetween(before, after);
      if (!retitled) {
        held = after;
        const removed = removedBetween(before, after);
        if (removed.length === 0) onEdit(after, "graph");
        // The boxes come back for as long as the question is open.
        else if (!remove(listed(removed), after)) editor.current!.show(before);
        return;
      }
      // dmn-js changes only the box, so the graph is drawn anew: with every use renamed, or as it was.
      held = undefined;
      try {
        const next = renamed(retitled.target, retitled.to, before);
        editor.current!.show(next.definitions);
        onRename(next);
      } catch (error) {
        if (!(error instanceof RulingError)) throw error;
        notify(`It was not renamed. ${inWords(error)}`, "bad");
        editor.current!.show(before);
      }
    }

    modeler.on("viewer.created", ({ viewer }) => {
      viewer.on("commandStack.changed", () => void (read && queue(takeEdit)));
      // The draft has the one history, and its keys are the toolbar's.
      viewer.on("keyboard.keydown", FIRST, ({ keyEvent: { ctrlKey, metaKey, key } }) =>
        (ctrlKey || metaKey) && /^[yz]$/i.test(key) ? false : undefined,
      );
    });
    editor.current = {
      show(model) {
        if (model === held) return;
        [held, read] = [model, undefined];
        queue(() => load(model));
      },
    };
    return () => {
      isClosed = true;
      work.then(() => modeler.destroy());
    };
  }, []);

  // A later effect could see a draft that the next keystroke has overtaken, and would load it over the editor.
  useLayoutEffect(() => editor.current!.show(draft.definitions), [draft.definitions]);
  if (error) throw error;
  return { container, shown };
}
