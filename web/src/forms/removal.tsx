// Removes a part of the draft, and asks first where the rules still need it.
import { Button } from "@mantine/core";
import { createContext, type ReactNode, use, useState } from "react";
import { type Diagnostic, loadModel, RulingError } from "ruling";
import type { RenameTarget } from "ruling/analysis";
import type { Definitions } from "ruling/formats";
import { Cancel, Dialog } from "../shell/dialog.tsx";
import { listed, quoted } from "../shell/words.ts";
import { Problems } from "../values/explanation.tsx";
import { useDraft } from "../workspace/draft.tsx";
import { useLoaded } from "../workspace/loaded.tsx";
import { useRenamed } from "../workspace/rename.tsx";

/**
 * `without` is the model that lacks the part, or a function that makes the edit. `fields` are those that go. A model still
 * loads without a field that it reads, so their uses are sought apart. Gives false where the user is asked first.
 */
type Remove = (name: string, without: Definitions | (() => void), fields?: RenameTarget[]) => boolean;

const RemovalContext = createContext<Remove>(null as never);
export const useRemoval = (): Remove => use(RemovalContext);

const UNUSED_NAME = "removed_field";
const ownersOf = ({ decisions, knowledgeModels }: Definitions) => [...decisions, ...knowledgeModels];
const keyOf = ({ message, location }: Diagnostic) => `${location.knowledgeModel ?? location.decision} ${message}`;

export function RemovalProvider({ children }: { children: ReactNode }) {
  const { edit } = useDraft();
  const renamed = useRenamed();
  const { model, options } = useLoaded();
  const [asked, setAsked] = useState<{ name: string; commit(): void; problems: Diagnostic[]; users: string[] }>();
  /** The elements that a rename of the field would change. Where it cannot be renamed, none is known. */
  function usersOf(field: RenameTarget): string[] {
    try {
      // A box that declares the field spells it once without using it.
      const declarations = (name: string) => (field.box && name === field.name ? 1 : 0);
      return ownersOf(renamed(field, UNUSED_NAME).definitions)
        .filter(({ name, logic = "" }) => JSON.stringify(logic).split(UNUSED_NAME).length - 1 > declarations(name))
        .map(({ name }) => name);
    } catch (error) {
      if (error instanceof RulingError) return [];
      throw error;
    }
  }
  const remove: Remove = (name, without, fields = []) => {
    const users = [...new Set(fields.flatMap(usersOf))];
    const known = new Set(model.diagnostics.map(keyOf));
    const isModel = typeof without !== "function";
    const problems = (isModel ? loadModel(without, options).diagnostics : []).filter(
      (each) => each.severity !== "note" && !known.has(keyOf(each)),
    );
    const commit = isModel ? () => edit(without) : without;
    const isUnused = problems.length + users.length === 0;
    if (isUnused) commit();
    else setAsked({ name, commit, problems, users });
    return isUnused;
  };
  const close = () => setAsked(undefined);
  return (
    <RemovalContext value={remove}>
      {children}
      {asked && (
        <Dialog
          title={`Remove ${quoted(asked.name)}?`}
          size={560}
          onClose={close}
          onSubmit={() => {
            asked.commit();
            close();
          }}
          buttons={
            <>
              <Cancel onClick={close}>Keep it</Cancel>
              <Button type="submit" color="red.9">
                Remove it anyway
              </Button>
            </>
          }
        >
          <p>
            It is still used{asked.users.length > 0 && ` by ${listed(asked.users.map(quoted))}`}. Without it, the model
            has to be mended.
          </p>
          <Problems diagnostics={asked.problems} />
        </Dialog>
      )}
    </RemovalContext>
  );
}
