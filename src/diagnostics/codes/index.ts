// Every diagnostic code with its meaning. Codes are stable: programs may depend on them.
import { agentCodes } from "./agent.ts";
import { analysisCodes } from "./analysis.ts";
import { commandCodes } from "./command.ts";
import { dataCodes } from "./data.ts";
import { dialectCodes } from "./dialect.ts";
import { engineCodes } from "./engine.ts";
import { formatCodes } from "./format.ts";
import { routerCodes } from "./router.ts";
import { serviceCodes } from "./service.ts";

export const diagnosticCodes = {
  "Models and expressions": engineCodes,
  "Model files": formatCodes,
  "Models from other tools": dialectCodes,
  "Spreadsheets and rows of data": dataCodes,
  "Agent decisions": agentCodes,
  Analysis: analysisCodes,
  "The router": routerCodes,
  "The service": serviceCodes,
  "Calls and files": commandCodes,
};

type Groups = typeof diagnosticCodes;
export type DiagnosticCode = { [Group in keyof Groups]: keyof Groups[Group] }[keyof Groups];
