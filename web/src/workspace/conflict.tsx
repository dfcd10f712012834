// What to do when somebody else saved first.
import { Button } from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useLocation } from "wouter";
import { download } from "../models/content.ts";
import { Changes, useDiff } from "../review/changes.tsx";
import { Edits } from "../review/edits.tsx";
import { meQuery } from "../service/queries.ts";
import type { Version } from "../service/replies.ts";
import { Dialog } from "../shell/dialog.tsx";
import { Card } from "../shell/page.tsx";
import { Loaded } from "../shell/states.tsx";
import { fromNow } from "../shell/words.ts";
import { useDraft } from "./draft.tsx";
import { formatOf, sourceOf } from "./source.ts";

export function Conflict({ theirs, onClose, onSave }: { theirs: Version; onClose(): void; onSave(): void }) {
  const { id, stored, draft } = useDraft();
  const [location, navigate] = useLocation();
  const diff = useDiff(id, stored.number, theirs.number);
  const isOwn = useQuery(meQuery).data?.id === theirs.deployedBy.id;
  const copying = useMutation({
    mutationFn: async () => download(id, { source: await sourceOf(draft), imports: draft.imports }, formatOf(draft)),
  });
  function openTheirs() {
    onClose();
    navigate(`${location}?version=${theirs.number}`);
  }
  const buttons = (
    <>
      <Button variant="default" onClick={() => copying.mutate()} data-autofocus>
        Download mine
      </Button>
      <Button variant="default" onClick={openTheirs}>
        Open theirs
      </Button>
      <Button onClick={onSave}>Save mine anyway</Button>
    </>
  );
  return (
    <Dialog
      onClose={onClose}
      title={isOwn ? "A newer version was saved first" : "Somebody else saved first"}
      size={720}
      error={copying.error}
      buttons={buttons}
    >
      <p>
        {isOwn ? "Another tab or program, signed in as you," : theirs.deployedBy.name} saved version {theirs.number}{" "}
        {fromNow(theirs.deployedAt)}, while you were working on version {stored.number}. Your work is not saved yet. If
        you save it anyway, their version is kept, but yours will not hold their changes.
      </p>
      <Card title="What they changed">
        <Edits model={id} base={stored.number} candidate={theirs.number} />
      </Card>
      <Card title="What that does to the answers">
        <Loaded query={diff}>{(found) => <Changes diff={found} />}</Loaded>
      </Card>
    </Dialog>
  );
}
