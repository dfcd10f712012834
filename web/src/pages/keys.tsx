// Makes and revokes keys.
import {
  Button,
  Checkbox,
  CopyButton,
  Group,
  Modal,
  MultiSelect,
  NativeSelect,
  Stack,
  Table,
  Text,
  TextInput,
  VisuallyHidden,
} from "@mantine/core";
import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { useState } from "react";
import { call, path } from "../service/client.ts";
import { meQuery, modelsQuery, queryClient, useMay } from "../service/queries.ts";
import type { Permission, StoredKey } from "../service/replies.ts";
import { notify } from "../shell/notices.tsx";
import { Ago, Card, Page, Tag } from "../shell/page.tsx";
import { Action, Empty, ErrorNote, Loaded, Needs, Note } from "../shell/states.tsx";

const PERMISSIONS: Record<Permission, string> = {
  evaluate: "Call models and the router",
  "read-log": "Read past evaluations and their inputs",
  deploy: "Save new versions",
  activate: "Choose the version that answers",
  administer: "Make and revoke keys",
};
const DAY = 86_400;
const LIFETIMES = { Never: undefined, "In a day": DAY, "In 30 days": 30 * DAY, "In a year": 365 * DAY };

const refreshKeys = () => queryClient.invalidateQueries({ queryKey: ["keys"] });

export default function KeyPage() {
  const [isMaking, setMaking] = useState(false);
  const make = (
    <Action needs="administer" leftSection={<Plus size={14} />} onClick={() => setMaking(true)}>
      New key
    </Action>
  );
  return (
    <Page title="Keys" about="Give each person and each program a key of its own." actions={make}>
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
  const query = useQuery({ queryKey: ["keys"], queryFn: () => call<{ keys: StoredKey[] }>("/keys") });
  const me = useQuery(meQuery).data!;
  const [doomed, setDoomed] = useState<StoredKey>();
  if (query.data?.keys.length === 0) return <Empty icon={KeyRound} title="No key has been made yet" />;
  return (
    <Loaded query={query}>
      {({ keys }) => (
        <>
          <Table>
            <Table.Thead>
              <Table.Tr>
                {["Key", "Permissions", "Models", "Made", "Expires"].map((title) => (
                  <Table.Th key={title}>{title}</Table.Th>
                ))}
                <Table.Th>
                  <VisuallyHidden>Actions</VisuallyHidden>
                </Table.Th>
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {keys.map((key) => (
                <Table.Tr key={key.id}>
                  <Table.Td fw={550}>
                    {key.name} {key.id === me.id && <Tag tone="accent">You</Tag>}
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
                  </Table.Td>
                  <Table.Td className="soft">{key.expiresAt ? <Ago time={key.expiresAt} /> : "Never"}</Table.Td>
                  <Table.Td ta="right">
                    {key.revokedAt ? (
                      <Tag tone="bad">Revoked</Tag>
                    ) : (
                      <Button variant="default" aria-label={`Revoke ${key.name}`} onClick={() => setDoomed(key)}>
                        Revoke
                      </Button>
                    )}
                  </Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
          {doomed && <Revoke {...doomed} isOwn={doomed.id === me.id} onClose={() => setDoomed(undefined)} />}
        </>
      )}
    </Loaded>
  );
}

function Revoke({ id, name, isOwn, onClose }: StoredKey & { isOwn: boolean; onClose(): void }) {
  const revoke = useMutation({
    mutationFn: () => call(path`/keys/${id}`, { method: "DELETE" }),
    onSuccess() {
      notify(`Revoked “${name}”.`);
      onClose();
      refreshKeys();
    },
  });
  return (
    <Modal opened onClose={onClose} title={`Revoke “${name}”?`}>
      <Stack gap="sm">
        <Text size="sm">Every call with it is refused from now on. This cannot be undone.</Text>
        {isOwn && <Note tone="warn">You are signed in with this key.</Note>}
        <ErrorNote error={revoke.error} />
        <Group justify="end" gap="xs" mt="xs">
          <Button variant="default" onClick={onClose} data-autofocus>
            Cancel
          </Button>
          <Button color="red.9" loading={revoke.isPending} onClick={() => revoke.mutate()}>
            Revoke
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}

function NewKey({ onClose }: { onClose(): void }) {
  const [name, setName] = useState("");
  const [permissions, setPermissions] = useState(["evaluate"]);
  const [models, setModels] = useState<string[]>([]);
  const [lifetime, setLifetime] = useState<keyof typeof LIFETIMES>("Never");
  const known = useQuery({ ...modelsQuery, enabled: useMay("evaluate", "read-log", "deploy", "activate") }).data ?? [];
  const make = useMutation({
    mutationFn: () =>
      call<{ secret: string }>("/keys", {
        body: { name, permissions, models: models.length > 0 ? models : undefined, expiresIn: LIFETIMES[lifetime] },
      }),
    onSuccess: refreshKeys,
    gcTime: 0,
  });
  if (make.data) return <Secret name={name} secret={make.data.secret} onClose={onClose} />;
  return (
    <Modal opened onClose={onClose} title="New key">
      <form
        onSubmit={(event) => {
          event.preventDefault();
          make.mutate();
        }}
      >
        <Stack gap="sm">
          <TextInput
            label="Name"
            placeholder="Who or what holds it"
            data-autofocus
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
          <Checkbox.Group label="Permissions" value={permissions} onChange={setPermissions}>
            {Object.entries(PERMISSIONS).map(([value, about]) => (
              <Checkbox key={value} mt={8} size="xs" value={value} label={value} description={about} />
            ))}
          </Checkbox.Group>
          <MultiSelect
            label="Models"
            placeholder={models.length === 0 ? "All" : undefined}
            searchable
            withScrollArea={false}
            data={known.map(({ id }) => id)}
            value={models}
            onChange={setModels}
          />
          <NativeSelect
            label="Expires"
            data={Object.keys(LIFETIMES)}
            value={lifetime}
            onChange={(event) => setLifetime(event.target.value as typeof lifetime)}
          />
          <ErrorNote error={make.error} />
          <Group justify="end" gap="xs" mt="xs">
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" loading={make.isPending} disabled={!name.trim() || permissions.length === 0}>
              Make key
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}

function Secret({ name, secret, onClose }: { name: string; secret: string; onClose(): void }) {
  const copies = { "Copy key": secret, "Copy sign-in link": `${document.baseURI}#key=${secret}` };
  return (
    <Modal opened onClose={onClose} closeOnClickOutside={false} title={`The key for “${name}”`} size={520}>
      <Stack gap="sm">
        <Note tone="warn">Copy it now. It is not stored, and cannot be shown again.</Note>
        <TextInput
          aria-label="The new key"
          readOnly
          value={secret}
          classNames={{ input: "mono" }}
          data-autofocus
          onFocus={(event) => event.target.select()}
        />
        <Group justify="end" gap="xs" mt="xs">
          {Object.entries(copies).map(([label, value]) => (
            <CopyButton key={label} value={value}>
              {({ copied, copy }) => (
                <Button variant="default" onClick={copy}>
                  {copied ? "Copied" : label}
                </Button>
              )}
            </CopyButton>
          ))}
          <Button onClick={onClose}>Done</Button>
        </Group>
      </Stack>
    </Modal>
  );
}
