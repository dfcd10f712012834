// What `serve` does on a signal: SIGTERM and SIGINT stop it, and SIGHUP has it read its certificate again.
import { RulingError } from "../diagnostics/index.ts";
import type { RulingServer, ServerOptions } from "../service/index.ts";

export interface TlsFlags {
  tlsCert?: string;
  tlsKey?: string;
}

export async function readTls({ tlsCert, tlsKey }: TlsFlags): Promise<ServerOptions["tls"]> {
  if (!tlsCert && !tlsKey) return undefined;
  if (!tlsCert || !tlsKey) throw new RulingError("usage", "--tls-cert and --tls-key go together");
  const { readBytes } = await import("../node.ts");
  const tls = { cert: Buffer.from(await readBytes(tlsCert)), key: Buffer.from(await readBytes(tlsKey)) };
  try {
    (await import("node:tls")).createSecureContext(tls);
  } catch (error) {
    const message = `the certificate and key cannot be used: ${(error as { reason?: string }).reason ?? error}`;
    throw new RulingError("cannot-listen", message, { file: tlsCert }, "both must be PEM, and belong together");
  }
  return tls;
}

/** A later signal ends the process at once. One within a second is the same Ctrl+C, which npm has passed on. */
export function stopSignal(): Promise<void> {
  let first: number | undefined;
  return new Promise((resolve) => {
    for (const signal of ["SIGTERM", "SIGINT"]) {
      process.on(signal, () => {
        first ??= performance.now();
        if (performance.now() - first > 1000) process.exit(1);
        resolve();
      });
    }
  });
}

/**
 * SIGHUP ends a process that does not listen for it, so this is called before the slow parts of a start. It gives the
 * function that takes the server once there is one. A certificate that cannot be used leaves the present one in place.
 */
export function reloadOnHangUp(flags: TlsFlags): (server: RulingServer) => void {
  let provide: (server: RulingServer) => void;
  const started = new Promise<RulingServer>((resolve) => (provide = resolve));
  async function reload(): Promise<void> {
    const server = await started;
    const { log } = server.app;
    try {
      const certificate = await readTls(flags);
      if (certificate) server.setCertificate(certificate);
      log.info(
        certificate ? "the certificate was read again" : "SIGHUP changes nothing, since there is no certificate",
      );
    } catch (error) {
      log.error({ cause: (error as Error).message }, "the certificate was not changed");
    }
  }
  // With no certificate to read, a service on a terminal ends when the terminal is closed.
  if (flags.tlsCert || !process.stdout.isTTY) process.on("SIGHUP", reload);
  return provide!;
}
