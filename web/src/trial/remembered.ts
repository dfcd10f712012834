// The inputs in each model's form. They outlive the view, and other views fill them in. They are never stored.
import type { Values } from "../service/replies.ts";

export const rememberedInputs = new Map<string, Values>();
