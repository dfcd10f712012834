// Shows what was edited between two stored versions.
import "../styles/values.css";
import { useQuery } from "@tanstack/react-query";
import { ArrowRight } from "lucide-react";
import { cut } from "../../../src/diagnostics/words.ts";
import { readModel } from "../../../src/formats/read.ts";
import { queryClient, sourceQuery } from "../service/queries.ts";
import { useFirst } from "../shell/lists.tsx";
import { Loaded } from "../shell/states.tsx";
import { type Edit, editsBetween } from "./compare.ts";

const FIRST_SHOWN = 8;
const MAX_LENGTH = 400;

async function editsOf(model: string, numbers: number[]): Promise<Edit[]> {
  const [before, after] = await Promise.all(numbers.map((each) => queryClient.fetchQuery(sourceQuery(model, each))));
  const pins = after.imports.flatMap(({ model: library, number }) => {
    const old = before.imports.find((each) => each.model === library)?.number ?? number;
    return old === number ? [] : { place: ["import", library], before: `version ${old}`, after: `version ${number}` };
  });
  const [was, is] = [before, after].map(({ dialect }) => dialect ?? "as the file says");
  const dialect = was === is ? [] : [{ place: ["dialect"], before: was, after: is }];
  return [...editsBetween(readModel(before.source), readModel(after.source)), ...pins, ...dialect];
}

export function Edits({ model, base, candidate }: { model: string; base: number; candidate: number }) {
  const query = useQuery({
    queryKey: ["edits", model, base, candidate],
    queryFn: () => editsOf(model, [base, candidate]),
    staleTime: "static",
  });
  const [shown, more] = useFirst(query.data ?? [], FIRST_SHOWN);
  return (
    <Loaded query={query} doing="Comparing">
      {(edits) => (
        <>
          <ul className="findings edits">
            {...shown.map((edit) => <EditLine {...edit} />)}
            {edits.length === 0 && <li className="soft">Only the way that the file is written differs.</li>}
          </ul>
          {more}
        </>
      )}
    </Loaded>
  );
}

function EditLine({ place, before, after }: Edit) {
  const text = (value: string) => cut(value, MAX_LENGTH) || <i>empty</i>;
  const isReplaced = before !== undefined && after !== undefined;
  return (
    <li>
      <b>{place.join(" · ") || "The model"}</b>
      <div className="before-after">
        {!isReplaced && <span className="soft">{after ? "added" : before ? "removed" : "changed"}</span>}
        {before !== undefined && <del>{text(before)}</del>}
        {isReplaced && <ArrowRight size={13} role="img" aria-label="becomes" />}
        {after !== undefined && <ins>{text(after)}</ins>}
      </div>
    </li>
  );
}
