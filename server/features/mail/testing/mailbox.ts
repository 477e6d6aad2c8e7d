import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import PostalMime, { type Email } from "postal-mime";
import { SMTPServer } from "smtp-server";

export const MAIL_LOGIN = { username: "stagecraft", password: "p@ss/word for tests" };
export const NO_SUCH_MAILBOX = "nobody@example.com";

/** A real SMTP server on loopback, which keeps what it is sent. */
export async function startMailbox() {
  const letters: Email[] = [];
  const server = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth({ username, password }, _session, done) {
      const isRight = username === MAIL_LOGIN.username && password === MAIL_LOGIN.password;
      done(isRight ? null : new Error("Wrong password"), { user: username });
    },
    onRcptTo: ({ address }, _session, done) => done(address === NO_SUCH_MAILBOX ? new Error("No such mailbox") : null),
    async onData(stream, _session, done) {
      letters.push(await PostalMime.parse(await buffer(stream)));
      done();
    },
  });
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.server.address() as AddressInfo;
  const login = `${MAIL_LOGIN.username}:${encodeURIComponent(MAIL_LOGIN.password)}`;
  return {
    port,
    url: `smtp://${login}@127.0.0.1:${port}?from=stagecraft@example.com`,
    to: (address: string) => letters.filter(({ to }) => to?.[0]?.address === address),
    close: () => new Promise<void>((resolve) => server.close(resolve)),
  };
}
