import { type MailConfig, OWN_MAIL_HEADER } from "../../../../shared/triggers/mail.ts";
import type { FoundMessage } from "../../../tools/index.ts";

interface Signs extends Pick<FoundMessage, "ownAddresses" | "standing"> {
  from: string;
  subject: string;
  /** Each `key` is in lower case. */
  headers: { key: string; value: string }[];
}

const STANDINGS = {
  sent: "This mailbox sent it.",
  draft: "It is a draft.",
  spam: "It is in Spam.",
  trash: "It is in the trash.",
};

const AUTOREPLY_HEADERS = ["x-autoreply", "x-autorespond", "x-autoresponder", "x-autoreply-from", "x-mail-autoreply"];

/** For responders that set no header. "Out of office:" alone is also what people write by hand. */
const AUTOREPLY_SUBJECT =
  /^(?:auto(?:matic)?[- ]?(?:reply|response)|out of office autoreply|automatische antwort|réponse automatique|respuesta automática|resposta automática|risposta automatica|automatisch antwoord)\s?:/i;

/** Why a message must start no run, since answering it could begin an exchange between two programs that never ends. */
export function whyIgnored(
  signs: Signs,
  { include_automated }: Pick<MailConfig, "include_automated">,
): string | undefined {
  const values = (name: string): string[] =>
    signs.headers.filter(({ key }) => key === name).map(({ value }) => value.trim().toLowerCase());
  const has = (name: string, pattern = /^/): boolean => values(name).some((value) => pattern.test(value));
  const from = signs.from.toLowerCase();

  if (has(OWN_MAIL_HEADER.toLowerCase())) return "Stagecraft sent it.";
  if (signs.standing) return STANDINGS[signs.standing];
  // The first Delivered-To is the last delivery's, and names the mailbox where its user name does not.
  const own = [...signs.ownAddresses, ...values("delivered-to").slice(0, 1)];
  if (from && own.some((address) => address.toLowerCase() === from)) return "It is from this mailbox’s own address.";

  if (has("content-type", /^multipart\/report\b.*disposition-notification/s)) return "It is a read receipt.";
  if (
    has("content-type", /^multipart\/report\b.*delivery-status/s) ||
    has("x-failed-recipients") ||
    /^mailer-daemon(?:@|$)/.test(from)
  ) {
    return "It is a bounce, or another report on a delivery.";
  }

  // RFC 3834: any value but "no" means that a program sent it, and a comment or parameters may follow.
  const isByProgram = has("auto-submitted", /^(?!no\b|$)/);
  if (
    has("auto-submitted", /^auto-replied/) ||
    // Exchange and many help desks call their automatic replies auto-generated.
    (isByProgram && (has("in-reply-to") || has("x-ms-exchange-inbox-rules-loop"))) ||
    ["precedence", "x-precedence"].some((name) => has(name, /^auto[_-]?reply/)) ||
    AUTOREPLY_HEADERS.some((name) => has(name, /^(?!no$|false$)/)) ||
    AUTOREPLY_SUBJECT.test(signs.subject)
  ) {
    return "It is an automatic reply.";
  }
  if (has("return-path", /^<\s*(?:mailer-daemon)?>$/)) {
    return "It has no return address, as bounces and automatic replies have none.";
  }

  // Not "list", which a group address such as support@ puts on what people write.
  const isBulk = has("precedence", /^(?:bulk|junk)\b/);
  if (include_automated || !(isByProgram || isBulk)) return undefined;
  const kind = isByProgram ? "a program’s notification" : "bulk mail";
  return `It is marked as ${kind}. To start on such mail, turn on notifications and bulk mail for this trigger.`;
}
