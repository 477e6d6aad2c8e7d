import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { chmod, chown, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ImapFlow } from "imapflow";
import { z } from "zod";

const DOVECOT = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"]
  .map((folder) => join(folder, "dovecot"))
  .find(existsSync);

/** Version 2.4 has settings of another form. */
export const LACKS_DOVECOT = !(DOVECOT && execFileSync(DOVECOT, ["--version"], { encoding: "utf8" }).startsWith("2.3"));

const PASSWORD = "pässword-for-tests";

export type Dovecot = Awaited<ReturnType<typeof startDovecot>>;
export type MailAccount = ReturnType<Dovecot["account"]>;

/**
 * A real IMAP server on loopback, with its own settings and folder. Any user name signs in, to a mailbox of its own.
 * `port` is plain with STARTTLS, and `tlsPort` is TLS. The certificate is self-signed, for `localhost`.
 */
export async function startDovecot() {
  if (!DOVECOT) throw new Error("Dovecot is not installed. On Debian: apt-get install dovecot-imapd");
  const folder = await mkdtemp(join(tmpdir(), "stagecraft-imap-"));
  const owner = mailOwner();
  await chmod(folder, 0o755);
  await mkdir(join(folder, "mail"));
  await chown(join(folder, "mail"), owner.uid, owner.gid);
  const certificate = join(folder, "certificate.pem");
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN=localhost";
  execFileSync("openssl", [...request.split(" "), "-keyout", join(folder, "key.pem"), "-out", certificate], {
    stdio: "pipe",
  });
  const [port = 0, tlsPort = 0] = await freePorts(2);
  await writeFile(join(folder, "dovecot.conf"), settings(folder, owner, port, tlsPort));

  const server = spawn(DOVECOT, ["-F", "-c", join(folder, "dovecot.conf")], { stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(server, "exit");
  let complaints = "";
  server.stderr.on("data", (chunk) => {
    complaints += chunk;
  });
  const log = (): Promise<string> => readFile(join(folder, "log"), "utf8").catch(() => "");
  while (!(await answers(port))) {
    if (server.exitCode !== null) throw new Error(`Dovecot did not start: ${complaints}${await log()}`);
    await sleep(25);
  }

  function account(username = `${randomUUID().slice(0, 8)}@example.com`) {
    const maildir = join(folder, "mail", username);
    /** As the person's own mail program would. */
    async function use<T>(work: (client: ImapFlow) => Promise<T>): Promise<T> {
      const auth = { user: username, pass: PASSWORD };
      const client = new ImapFlow({ host: "127.0.0.1", port, secure: false, doSTARTTLS: false, auth, logger: false });
      await client.connect();
      return work(client).finally(() => client.logout());
    }
    return {
      address: username,
      /** What `PUT /api/connects/imap` takes. */
      login: { host: "127.0.0.1", port, security: "none" as const, username, password: PASSWORD },
      use,
      deliver: (messages: (string | Buffer)[], path = "INBOX", receivedAt?: Date): Promise<void> =>
        use(async (client) => {
          for (const message of messages) await client.append(path, message, [], receivedAt);
        }),
      /** Writes straight into the inbox's folder, which is quicker for thousands, and takes what APPEND would not. */
      async fill(messages: Iterable<string | Buffer>): Promise<void> {
        await use((client) => client.mailboxOpen("INBOX"));
        const batch = randomUUID();
        let number = 0;
        for (const message of messages) {
          const name = `${Math.floor(Date.now() / 1000)}.M${++number}P1.${batch}:2,`;
          await writeFile(join(maildir, "cur", name), message, { mode: 0o644 });
        }
      },
      /** Loses the inbox's index, as a repair or a migration does, so that it gets new UIDs and a new UIDVALIDITY. */
      async renumber(): Promise<void> {
        const validity = (): Promise<bigint> => use(async (client) => (await client.mailboxOpen("INBOX")).uidValidity);
        const before = await validity();
        do {
          // Dovecot takes a new one from the clock, in seconds.
          await sleep(Math.max(0, (Number(before) + 1) * 1000 + 50 - Date.now()));
          for (const name of await readdir(maildir)) {
            if (/^dovecot(?:-uidlist|\.index|\.list\.index)/.test(name)) await rm(join(maildir, name), { force: true });
          }
        } while ((await validity()) === before);
      },
    };
  }

  return {
    port,
    tlsPort,
    /** For STAGECRAFT_ALLOW_HOSTS. */
    hosts: [port, tlsPort].flatMap((each) => [`127.0.0.1:${each}`, `localhost:${each}`]).join(),
    /** For NODE_EXTRA_CA_CERTS. */
    certificate,
    account,
    log,
    async close(): Promise<void> {
      server.kill("SIGTERM");
      await exited;
      await rm(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

interface Owner {
  name: string;
  group: string;
  uid: number;
  gid: number;
}

/** Dovecot handles no mail as root. */
function mailOwner(): Owner {
  const who = process.getuid?.() === 0 ? ["nobody"] : [];
  const id = (flag: string): string => execFileSync("id", [flag, ...who], { encoding: "utf8" }).trim();
  return { name: id("-un"), group: id("-gn"), uid: Number(id("-u")), gid: Number(id("-g")) };
}

function settings(folder: string, { name, group, uid, gid }: Owner, port: number, tlsPort: number): string {
  return `
    protocols = imap
    listen = 127.0.0.1
    base_dir = ${folder}/run
    state_dir = ${folder}/state
    log_path = ${folder}/log
    default_internal_user = ${name}
    default_internal_group = ${group}
    default_login_user = ${name}
    first_valid_uid = 1
    ssl_cert = <${folder}/certificate.pem
    ssl_key = <${folder}/key.pem
    auth_failure_delay = 0
    mail_location = maildir:${folder}/mail/%u
    mail_fsync = never
    mail_max_userip_connections = 100
    passdb {
      driver = static
      args = password=${PASSWORD}
    }
    userdb {
      driver = static
      args = uid=${uid} gid=${gid} home=${folder}/mail/%u
    }
    service anvil {
      chroot =
      unix_listener anvil-auth-penalty {
        mode = 0
      }
    }
    service imap-login {
      chroot =
      inet_listener imap {
        port = ${port}
      }
      inet_listener imaps {
        port = ${tlsPort}
      }
    }
  `;
}

async function freePorts(count: number): Promise<number[]> {
  const probes = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(probes.map((probe) => once(probe, "listening")));
  const ports = probes.map((probe) => z.object({ port: z.number() }).parse(probe.address()).port);
  await Promise.all(probes.map((probe) => once(probe.close(), "close")));
  return ports;
}

async function answers(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
