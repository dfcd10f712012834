// Asks for a key.
import { Button, Checkbox, Stack, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../service/client.ts";
import { signIn, useSession } from "../service/session.ts";
import mark from "./mark.svg";
import { useTitle } from "./page.tsx";
import { ErrorNote, Note } from "./states.tsx";

export function KeyForm() {
  const [key, setKey] = useState("");
  const [isKept, setKept] = useState(false);
  const check = useMutation({
    mutationFn: () => call("/me", { key: key.trim() }),
    onSuccess: () => signIn(key.trim(), isKept),
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        check.mutate();
      }}
    >
      <Stack gap="sm">
        <TextInput
          type="password"
          label="Key"
          placeholder="rk_…"
          autoComplete="current-password"
          autoFocus
          data-autofocus
          value={key}
          onChange={(event) => setKey(event.target.value)}
        />
        <Checkbox
          size="xs"
          label="Stay signed in on this device"
          checked={isKept}
          onChange={(event) => setKept(event.target.checked)}
        />
        <ErrorNote error={check.error} />
        <Button type="submit" size="sm" loading={check.isPending}>
          Sign in
        </Button>
      </Stack>
    </form>
  );
}

export function SignIn() {
  useTitle("Sign in");
  return (
    <main className="sign-in">
      <div className="card">
        <img src={mark} alt="" width={36} height={36} />
        <h1>Sign in to Ruling</h1>
        {useSession().isRefused && <Note tone="warn">That key is unknown, revoked or expired.</Note>}
        <KeyForm />
      </div>
      <p>
        No key? <code>ruling serve</code> prints a link that signs you in, and <code>ruling keys create</code> makes a
        lasting key.
      </p>
    </main>
  );
}
