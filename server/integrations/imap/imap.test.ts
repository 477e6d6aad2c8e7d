import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { z } from "zod";
import { type Dovecot, LACKS_DOVECOT, startDovecot } from "../../../e2e/support/dovecot.ts";
import { spawnStagecraft } from "../../../e2e/support/stagecraft-process.ts";
import { startTestServer } from "../../entry/http/testing/test-server.ts";
import { addTestUser } from "../../entry/http/testing/test-user.ts";
import { createLog } from "../../platform/config/log.ts";
import { connect } from "../../platform/db/connect.ts";
import { cloneDatabase } from "../../platform/db/testing/test-postgres.ts";
import { withImap } from "./connection.ts";

describe.skipIf(LACKS_DOVECOT)("the connect to Dovecot", () => {
  let dovecot: Dovecot;
  let server: Awaited<ReturnType<typeof startTestServer>>;

  beforeAll(async () => {
    dovecot = await startDovecot();
    server = await startTestServer({ STAGECRAFT_ALLOW_HOSTS: dovecot.hosts });
  });
  afterAll(() => Promise.all([server.close(), dovecot.close()]));

  test("needs no set-up, lists the folders that mail arrives in, and never shows the password", async () => {
    const [user, account] = [await server.addUser(), dovecot.account()];
    await account.use(async (client) => {
      for (const path of [["Rechnungen", "März"], "Sent", "Drafts"]) await client.mailboxCreate(path);
    });
    const saved = await user.rest("PUT", "/api/connects/imap", account.login);
    expect(saved.body.connect).toMatchObject({
      account: `${account.address} at 127.0.0.1`,
      permissions: ["mail_read"],
    });
    expect((await user.rest("GET", "/api/connects/imap/folders")).body).toEqual([
      { id: "INBOX", name: "Inbox" },
      { id: "Rechnungen.März", name: "Rechnungen / März" },
    ]);
    const { password, ...rest } = account.login;
    expect((await user.rest("GET", "/api/connects/imap/server")).body).toEqual({ server: rest });
    const tables = ["person_secrets", "connects", "audit_log"] as const;
    const rows = await Promise.all(tables.map((table) => server.db.selectFrom(table).selectAll().execute()));
    expect(JSON.stringify([saved.body, rows])).not.toContain(password);
    expect((await (await server.addUser()).rest("GET", "/api/connects/imap/server")).body).toEqual({ server: null });
  });

  test("what does not work is not saved, and is refused at its field", async () => {
    const [user, { login }] = [await server.addUser(), dovecot.account()];
    const cases: [object, string, string][] = [
      [{ password: "not-the-password" }, "password", "does not accept this user name and password"],
      [{ password: undefined }, "password", "Enter the password"],
      [{ host: "imaps://localhost" }, "host", "Enter a host name"],
      [{ security: undefined }, "host", "does not speak TLS"],
      [{ host: "localhost", security: "starttls" }, "host", "cannot be trusted"],
      [{ host: "localhost", security: "tls", port: dovecot.tlsPort }, "host", "cannot be trusted"],
    ];
    for (const [change, path, words] of cases) {
      const { status, body } = await user.rest("PUT", "/api/connects/imap", { ...login, ...change });
      expect([status, body.issues]).toEqual([422, [{ path, message: expect.stringContaining(words) }]]);
    }
    expect((await user.rest("GET", "/api/connects/imap/server")).body).toEqual({ server: null });
  });

  test("TLS and STARTTLS work with a trusted certificate, for the name on it only", async () => {
    const DATABASE_URL = await cloneDatabase(inject("postgresUrl"));
    const env = { DATABASE_URL, STAGECRAFT_ALLOW_HOSTS: dovecot.hosts, NODE_EXTRA_CA_CERTS: dovecot.certificate };
    const trusting = await spawnStagecraft(["start"], { ...env, STAGECRAFT_SECRET: "a secret for tests" });
    onTestFinished(async () => void (await trusting.stop("SIGKILL")));
    const { db, close } = connect(DATABASE_URL, createLog("error"));
    const user = await addTestUser(db, trusting.url).finally(close);
    for (const way of [{ security: "starttls" }, { security: "tls", port: dovecot.tlsPort }]) {
      const login = { ...dovecot.account().login, ...way };
      expect((await user.rest("PUT", "/api/connects/imap", { ...login, host: "localhost" })).status).toBe(200);
      expect(JSON.stringify((await user.rest("PUT", "/api/connects/imap", login)).body)).toContain("cannot be trusted");
    }
  });
});

describe("with a server that misbehaves", () => {
  /** It offers no encryption, and answers each command as told. */
  async function startServer(answer: (line: string) => string | undefined) {
    const heard: string[] = [];
    const sockets: Socket[] = [];
    const listener = createServer((socket) => {
      sockets.push(socket.on("error", () => {}));
      socket.write("* OK [CAPABILITY IMAP4rev1] Ready\r\n");
      socket.on("data", (data) => {
        const line = data.toString().trim();
        heard.push(line);
        const reply = line.endsWith("CAPABILITY") ? "OK" : answer(line);
        if (reply) socket.write(`${line.split(" ")[0]} ${reply}\r\n`);
      });
    });
    await once(listener.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void listener.close());
    const { port } = z.object({ port: z.number() }).parse(listener.address());
    const signIn = (change: object, outside: object = {}): Promise<void> =>
      withImap(
        { host: "127.0.0.1", port, security: "none", username: "ana", password: "s3cr", ...change },
        { allowHosts: [`127.0.0.1:${port}`], signal: new AbortController().signal, ...outside },
        async () => {},
      );
    return { heard, sockets, signIn };
  }

  test.each(["127.0.0.1", "localhost"])("%s is not reached unless it is allowed", async (host) => {
    const { sockets, signIn } = await startServer(() => "OK");
    for (const security of ["none", "starttls", "tls"]) {
      await expect(signIn({ host, security }, { allowHosts: [] })).rejects.toThrow("STAGECRAFT_ALLOW_HOSTS");
    }
    expect(sockets).toEqual([]);
  });

  test("STARTTLS never falls back to the clear", async () => {
    const { heard, signIn } = await startServer(() => "OK");
    await expect(signIn({ security: "starttls" })).rejects.toThrow("the password was not sent");
    expect(heard.join()).not.toContain("s3cr");
  });

  test("a password that it repeats is taken out of the error", async () => {
    const { signIn } = await startServer((line) => `NO Wrong: ${line}`);
    await expect(signIn({})).rejects.toThrow('LOGIN "ana" "[redacted]"');
  });

  test("one that falls silent is left when the time is up", async () => {
    const stop = new AbortController();
    const { signIn } = await startServer(() => void stop.abort());
    await expect(signIn({}, { signal: stop.signal })).rejects.toThrow("took too long");
  });
});
