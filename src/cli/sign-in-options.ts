// The flags by which `serve` lets people sign in.
import { type Command, InvalidArgumentError } from "commander";
import { RulingError } from "../diagnostics/index.ts";
import { PERMISSIONS, type Permission } from "../service/access/permissions.ts";
import type { GroupGrant, OidcOptions } from "../service/index.ts";
import { commaList, positiveNumber } from "./flag-values.ts";

export interface SignInFlags {
  oidcIssuer?: string;
  oidcClientId?: string;
  oidcAudience?: string;
  oidcScopes?: string;
  oidcGroupsClaim?: string;
  oidcIdClaim?: string;
  oidcUntypedTokens?: boolean;
  sessionHours?: number;
  group?: GroupGrant[];
}

/** A group's name may hold any sign, as `cn=pricing,ou=teams` does, so it ends at the last "=". */
function addGroup(text: string, earlier: GroupGrant[] = []): GroupGrant[] {
  const [, group, granted, models] = /^\s*(.*\S)\s*=([^=]+?)(?:\son\s([^=]+))?$/.exec(text) ?? [];
  if (!group) throw new InvalidArgumentError('It must be like "pricing=evaluate,deploy on prices,discounts".');
  const permissions = granted.trim() === "all" ? PERMISSIONS : (commaList(granted) as Permission[]);
  return [...earlier, { group, permissions, models: models === undefined ? undefined : commaList(models) }];
}

export function addSignInOptions(command: Command): Command {
  return command
    .optionsGroup("Sign-in by OpenID Connect (the client's secret is read from RULING_OIDC_CLIENT_SECRET):")
    .option("--oidc-issuer <url>", "the identity provider")
    .option("--oidc-client-id <id>", "the workbench's id at the provider")
    .option(
      "--group <name=grant>",
      'what a group may do, as in "pricing=evaluate,deploy on prices"; repeat for more',
      addGroup,
    )
    .option("--oidc-audience <value>", "the audience of access tokens (default: the public URL)")
    .option("--oidc-scopes <scopes>", 'asked for beside openid (default: "profile email")')
    .option("--oidc-groups-claim <name>", "the claim that lists a person's groups (default: groups)")
    .option("--oidc-id-claim <name>", "the claim that is the same in all of a person's tokens (default: sub)")
    .option("--oidc-untyped-tokens", "accept access tokens that lack the type at+jwt")
    .option("--session-hours <hours>", "how long a sign-in lasts (default: 8)", positiveNumber());
}

export function oidcOptions(flags: SignInFlags): OidcOptions | undefined {
  if (flags.oidcIssuer === undefined) {
    if (!flags.group && !flags.oidcClientId) return undefined;
    throw new RulingError("usage", "sign-in needs the identity provider's address", {}, "give --oidc-issuer");
  }
  return {
    issuer: flags.oidcIssuer,
    clientId: flags.oidcClientId ?? "",
    clientSecret: process.env.RULING_OIDC_CLIENT_SECRET?.trim() || undefined,
    groups: flags.group ?? [],
    audience: flags.oidcAudience,
    scopes: flags.oidcScopes,
    groupsClaim: flags.oidcGroupsClaim,
    idClaim: flags.oidcIdClaim,
    untypedTokens: flags.oidcUntypedTokens,
    sessionHours: flags.sessionHours,
  };
}
