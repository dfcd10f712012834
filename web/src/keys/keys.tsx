// Lists and revokes keys.
import { Button, Group, Table, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { call, path } from "../service/client.ts";
import { meQuery, peopleQuery, refreshKeys } from "../service/queries.ts";
import type { StoredKey } from "../service/replies.ts";
import { signInUrl } from "../service/session.ts";
import { Confirm } from "../shell/confirm.tsx";
import { ListTable } from "../shell/lists.tsx";
import { notify } from "../shell/notices.tsx";
import { Ago, Card, Page, Tag } from "../shell/page.tsx";
import { Action, Needs } from "../shell/permissions.tsx";
import { Empty, Loaded, Note } from "../shell/states.tsx";
import { moment, quoted } from "../shell/words.ts";
import { NewKey } from "./new-key.tsx";

export default function KeyPage() {
  const [isMaking, setMaking] = useState(false);
  const make = (
    <Action needs="administer" leftSection={<Plus size={14} />} onClick={() => setMaking(true)}>
      New key
    </Action>
  );
  return (
    <Page
      title="Keys"
      about={`Give each ${signInUrl ? "" : "person and each "}program a key of its own.`}
      actions={make}
    >
      <Card>
        <Needs any={["administer"]} to="manage keys">
          <Keys />
        </Needs>
      </Card>
      {isMaking && <NewKey onClose={() => setMaking(false)} />}
    </Page>
  );
}

function Keys() {
  const query = useQuery({ queryKey: ["keys"], queryFn: () => call<"list-keys">("/keys") });
  const me = useQuery(meQuery).data;
  const people = useQuery({ ...peopleQuery, enabled: !!query.data?.keys.some(({ person }) => person) }).data;
  const [doomed, setDoomed] = useState<StoredKey>();
  if (query.data?.keys.length === 0) return <Empty icon={KeyRound} title="No key has been made yet" />;
  return (
    <Loaded query={query}>
      {({ keys }) => (
        <>
          <ListTable of={{ Key: "auto", Permissions: "auto", Models: "auto", Made: 130, Expires: 130, Actions: 100 }}>
            {keys.map((key) => (
              <Table.Tr key={key.id}>
                <Table.Td fw={550}>
                  {key.name} {key.id === me?.id && <Tag tone="accent">You</Tag>}
                  <Text className="mono soft" fz={12}>
                    {key.id}
                  </Text>
                </Table.Td>
                <Table.Td>
                  <Group gap={4}>
                    {key.permissions.map((each) => (
                      <Tag key={each}>{each}</Tag>
                    ))}
                  </Group>
                </Table.Td>
                <Table.Td className="soft">{key.models?.join(", ") ?? "All"}</Table.Td>
                <Table.Td className="soft">
                  <Ago time={key.createdAt} />
                  {key.person && <div>by {people?.find(({ id }) => id === key.person)?.name ?? "a person"}</div>}
                </Table.Td>
                <Table.Td className="soft">{key.expiresAt ? <Ago time={key.expiresAt} /> : "Never"}</Table.Td>
                <Table.Td ta="right">
                  {key.revokedAt ? (
                    <Tag tone="bad">Revoked</Tag>
                  ) : key.expiresAt && Date.parse(key.expiresAt) < Date.now() ? (
                    <Tag>Expired</Tag>
                  ) : (
                    <Button variant="default" aria-label={`Revoke ${key.name}`} onClick={() => setDoomed(key)}>
                      Revoke
                    </Button>
                  )}
                </Table.Td>
              </Table.Tr>
            ))}
          </ListTable>
          {doomed && <Revoke {...doomed} isOwn={doomed.id === me?.id} onClose={() => setDoomed(undefined)} />}
        </>
      )}
    </Loaded>
  );
}

function Revoke({ id, name, isOwn, onClose }: StoredKey & { isOwn: boolean; onClose(): void }) {
  async function send() {
    const { cancelled } = await call<"revoke-key">(path`/keys/${id}`, { method: "DELETE" });
    const each = cancelled.map(({ model, number, at }) => `version ${number} of ${model}, on ${moment(at)}`);
    // A warning stays until it is dismissed, and these have to be scheduled again if they are still wanted.
    if (each.length > 0) notify(`What ${quoted(name)} had scheduled will not go live: ${each.join("; ")}.`, "warn");
    return `Revoked ${quoted(name)}.`;
  }
  return (
    <Confirm
      title={`Revoke ${quoted(name)}?`}
      verb="Revoke"
      isHarmful
      send={send}
      refresh={refreshKeys}
      onClose={onClose}
    >
      Every call with it is refused from now on, and any activations that it has scheduled are cancelled. This cannot be
      undone.
      {isOwn && <Note tone="warn">You are signed in with this key.</Note>}
    </Confirm>
  );
}
