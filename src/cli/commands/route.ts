// `ruling route`: routes a request, and trains and tests routers.
import type { Command } from "commander";
import { addAgentOptions } from "../agent-options.ts";
import { share, wholeNumber } from "../flag-values.ts";
import { examples } from "../output.ts";
import { addRemoteOptions } from "../remote-options.ts";
import type { RouteFlags, TestFlags, TrainFlags } from "../routing/actions.ts";
import type { ExampleFlags } from "../routing/example-files.ts";
import type { CorrectFlags, DeployFlags } from "../routing/teaching.ts";
import { addRowOptions } from "../row-options.ts";

const actions = () => import("../routing/actions.ts");
const teaching = () => import("../routing/teaching.ts");

function addRouterOptions(command: Command): Command {
  return command
    .option("--router <file>", "a router from `ruling route train`, in place of the assistant's")
    .option("--policy <model>", "a model that replaces the assistant's policy")
    .option("--corrections <file>", "texts with their right routes, which the assistant's router learns");
}

function addExampleOptions(command: Command): Command {
  return addRowOptions(command)
    .argument("<examples>", "a CSV, JSON Lines, JSON or XLSX file of texts and routes, or - for standard input")
    .option("--text-column <name>", "the column that holds the texts", "text")
    .option("--route-column <name>", "the column that holds the routes", "route");
}

export function define(command: Command): void {
  addAgentOptions(addRouterOptions(command))
    .description("decide what an assistant should do with a request")
    .usage("[options] <text> | train | test | correct | deploy | policy")
    .argument("<text>", "the request, in quotes, or - for standard input")
    .option("--language <tag>", "the request's language, such as de or en-GB; by default the text decides")
    .option("--needs-vision", "the request is known to be about the screen or a picture")
    .option("--explain", "show the signals, the words that weighed most and the rules that fired")
    .option("--json", "print the route decision as JSON")
    .helpCommand(false)
    .addHelpText(
      "after",
      examples(
        'ruling route "delete my old backups" --explain',
        'ruling route "where is my parcel" --router shop.router',
      ),
    )
    .action(async (text: string, flags: RouteFlags) => (await actions()).route(text, flags));

  addExampleOptions(command.command("train"))
    .description("train a router for your own routes")
    .option("-o, --out <file>", "where to save it; by default the examples' name with .router")
    .option("--corrections <file>", "more examples, each in place of any that has its text")
    .option("--validation <file>", "examples that set the threshold and are not learnt")
    .option("--fallback <route>", "the route of text outside every other route", "clarify")
    .option("--out-of-scope <share>", "the share of requests expected outside every route (default: 10%)", share)
    .option("--json", "print { file, bytes, examples, routes, fallback, diagnostics } as JSON")
    .addHelpText("after", examples("ruling route train shop.csv --fallback human --out shop.router"))
    .action(async (file: string, flags: TrainFlags & ExampleFlags) => (await actions()).train(file, flags));

  addRouterOptions(addExampleOptions(command.command("test")))
    .description("print a router's accuracy, its confusion table and its worst mistakes")
    .option("--mistakes <number>", "how many mistakes to list", wholeNumber, 10)
    .option("--min-accuracy <share>", "exit with 1 below this share of right routes", share)
    .option("--json", "print the report as JSON, with every mistake")
    .addHelpText("after", examples("ruling route test held-out.csv --router shop.router --min-accuracy 90%"))
    .action(async (file: string, flags: TestFlags & ExampleFlags) => (await actions()).test(file, flags));

  addRemoteOptions(command.command("correct"))
    .description("teach a router the right route of a text, on a service or in a file")
    .argument("<text>", "the request, in quotes")
    .argument("<route>", "its right route")
    .option("--id <router>", "the service's router, which is then trained", "assistant")
    .option("--new-route", "allow a route that the service's router does not have yet")
    .option("--corrections <file>", "a JSON Lines file to add it to, in place of a service")
    .option("--json", "print the router's state, or { file, corrections }, as JSON")
    .addHelpText(
      "after",
      examples(
        'ruling route correct "the mug was cracked" refund --id shop --url http://localhost:8080',
        'ruling route correct "the mug was cracked" refund --corrections corrections.jsonl',
      ),
    )
    .action(async (text: string, route: string, flags: CorrectFlags) => (await teaching()).correct(text, route, flags));

  addRemoteOptions(addExampleOptions(command.command("deploy")))
    .description("send examples to a service and train its router, or upload a .router file")
    .option("--id <router>", "the router's id; by default the file's name")
    .option("--fallback <route>", "the route of text outside every other route")
    .option("--out-of-scope <share>", "the share of requests expected outside every route (default: 10%)", share)
    .option("--json", "print the router's state as JSON")
    .addHelpText("after", examples("ruling route deploy shop.csv --fallback human --url http://localhost:8080"))
    .action(async (file: string, flags: DeployFlags) => (await teaching()).deploy(file, flags));

  command
    .command("policy")
    .description("print the assistant's policy, to read or to change")
    .option("--json", "changes nothing: the policy is JSON")
    .addHelpText("after", examples("ruling route policy > policy.vdj"))
    .action(async () => (await actions()).policy());
}
