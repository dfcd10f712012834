// Operations on the rule for approvals, which the database keeps for every process that uses it.
import * as z from "zod";
import { setFlag } from "../../store/flags.ts";
import { needsSecondApprover } from "../access/approval.ts";
import { authorOf } from "./keys.ts";
import { command, query } from "./operation.ts";

const policy = z.strictObject({
  secondApprover: z
    .boolean()
    .describe("Whether a version goes live only by another key than those that deployed it and its imports."),
});

export const readPolicy = query({
  name: "read-policy",
  description: "Tells whether an activation needs a second approver.",
  needs: [],
  route: { method: "GET", path: "/v1/policy" },
  input: z.strictObject({}),
  output: policy,
  read: async (_, { service }) => ({ secondApprover: await needsSecondApprover(service.database.reader) }),
});

export const setPolicy = command({
  name: "set-policy",
  description: "Requires a second approver for activations, or ends that rule, on every replica.",
  needs: ["administer"],
  // An agent is not offered the switch of the rule that checks it.
  only: "rest",
  route: { method: "POST", path: "/v1/policy" },
  input: policy,
  output: policy,
  produces: ["PolicyChanged"],
  run: (result, { key }) => ({
    async transact(transaction) {
      const isChanged = await setFlag(transaction, "second-approver", result.secondApprover);
      return { result, publish: isChanged ? [{ type: "PolicyChanged", data: { ...result, by: authorOf(key) } }] : [] };
    },
  }),
});
