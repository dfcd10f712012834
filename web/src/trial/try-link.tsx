// A button that opens a model with given inputs in its form.
import { Button, type ButtonProps } from "@mantine/core";
import { Link } from "wouter";
import { path } from "../service/client.ts";
import type { Values } from "../service/replies.ts";
import { rememberedInputs } from "./remembered.ts";

export function TryLink({
  model,
  version,
  inputs,
  ...props
}: ButtonProps & { model: string; version: number; inputs: Values }) {
  return (
    <Button
      component={Link}
      href={path`/models/${model}?version=${version}`}
      onClick={() => rememberedInputs.set(model, inputs)}
      {...props}
    />
  );
}
