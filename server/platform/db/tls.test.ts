import { spawnSync } from "node:child_process";
import { chmod, chown, mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { connectDedicated } from "./connect.ts";
import { type EmbeddedPostgres, useEmbeddedPostgres } from "./embedded/embedded-postgres.ts";

// docs/production.md states these, and pg plans to change them in its next major version.
describe.skipIf(spawnSync("openssl", ["version"]).status !== 0)("sslmode, with a private authority", () => {
  let dataDir: string;
  let postgres: EmbeddedPostgres;
  const inCluster = (name: string) => join(dataDir, "postgres", "cluster", name);

  async function query(url: string, text: string) {
    const client = await connectDedicated(url, { name: "test" });
    return client.query(text).finally(() => client.end());
  }

  /** The certificate names `localhost`, and not 127.0.0.1. */
  function outcome(parameters: string, host = "localhost"): Promise<string> {
    const url = `${postgres.url.replace("127.0.0.1", host)}?${parameters.replace("CA", inCluster("server.crt"))}`;
    return query(url, "select ssl from pg_stat_ssl where pid = pg_backend_pid()").then(
      ({ rows }) => (rows[0].ssl ? "encrypted" : "plain"),
      (error) => error.code ?? error.message,
    );
  }

  beforeAll(async () => {
    dataDir = await mkdtemp(join(tmpdir(), "stagecraft-tls-"));
    postgres = await useEmbeddedPostgres({ dataDir, postgres: "auto" });
    expect(await outcome("sslmode=prefer")).toBe("The server does not support SSL connections");
    const [key, certificate] = [inCluster("server.key"), inCluster("server.crt")];
    const request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost".split(" ");
    expect(spawnSync("openssl", [...request, "-keyout", key, "-out", certificate]).status).toBe(0);
    const { uid, gid } = await stat(inCluster("PG_VERSION"));
    await Promise.all([chmod(key, 0o600), chown(key, uid, gid), chown(certificate, uid, gid)]);
    await query(postgres.url, "alter system set ssl = on");
    await query(postgres.url, "select pg_reload_conf()");
    await vi.waitFor(async () => expect(await outcome("sslmode=no-verify")).toBe("encrypted"), 30_000);
  });

  afterAll(async () => {
    await postgres.release();
    await rm(dataDir, { recursive: true, force: true, maxRetries: 5 });
  });

  test.each(["", "sslmode=disable"])("'%s' is plain text, though the server offers TLS", async (parameters) => {
    expect(await outcome(parameters)).toBe("plain");
  });

  test.each(["verify-full", "verify-ca", "require", "prefer", "allow"])("%s checks issuer and host", async (mode) => {
    expect(await outcome(`sslmode=${mode}`)).toBe("DEPTH_ZERO_SELF_SIGNED_CERT");
    expect(await outcome(`sslmode=${mode}&sslrootcert=CA`, "127.0.0.1")).toBe("ERR_TLS_CERT_ALTNAME_INVALID");
    expect(await outcome(`sslmode=${mode}&sslrootcert=CA`)).toBe("encrypted");
  });

  test.each([
    "sslmode=no-verify",
    "uselibpqcompat=true&sslmode=require",
    "uselibpqcompat=true&sslmode=verify-ca&sslrootcert=CA",
  ])("%s encrypts without checking the host", async (parameters) => {
    expect(await outcome(parameters, "127.0.0.1")).toBe("encrypted");
  });
});
