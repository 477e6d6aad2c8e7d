import { MAIL_LOGIN } from "../../server/features/mail/testing/mailbox.ts";
import type { Runner } from "../../server/kernel/testing/runner.ts";
import type { Outside } from "./outside.ts";
import { API_KEY, OWNER } from "./sample.ts";

/** Gives every page of Settings something, and every encrypted column a value. Returns paths that read them back. */
export async function fillSettings(owner: Runner, url: string, outside: Outside): Promise<string[]> {
  const { trpc } = owner.client;
  const { model, service, identity, mailbox } = outside;

  const { link } = await trpc.invitations.create.mutate({});
  const member = { name: "Member", email: "member@example.com", password: OWNER.password };
  await trpc.invitations.accept.mutate({ ...member, token: link.replace(/.*=/, "") });
  await trpc.accounts.resetPassword.mutate({ email: member.email });
  await trpc.oidc.save.mutate({ ...identity.settings, domains: ["example.com"] });
  identity.vouchFor({ sub: "guest", email: "guest@example.com", email_verified: true, name: "Guest" });
  await followWithCookies(`${url}/api/oidc/start`);

  await trpc.models.saveProvider.mutate({ name: "Scripted", base_url: model.url, api_key: API_KEY, model: "scripted" });
  await trpc.models.setPrice.mutate({ model: "scripted", input_usd: 1, output_usd: 2 });
  await trpc.budgets.set.mutate({ scope: "app", limit_usd: 50 });
  const mail = { host: "127.0.0.1", port: mailbox.port, sender: "stagecraft@example.com" };
  await trpc.mail.saveServer.mutate({ ...mail, ...MAIL_LOGIN, security: "none" });

  const skill = { id: "house-style", description: "How we write.", instructions: "Be brief." };
  await owner.call("POST", "/api/skills", { definition: skill, secrets: { key: API_KEY } });
  await trpc.skillSettings.setSearch.mutate({ setting: { engine: "tavily", base_url: service.url }, api_key: API_KEY });

  const endpoints = { authorize: `${service.url}/authorize`, token: `${service.url}/token`, api: service.url };
  await trpc.connects.saveSetup.mutate({ id: "github", client_id: "stagecraft", client_secret: API_KEY, endpoints });
  await trpc.connects.saveSetup.mutate({
    id: "ledger",
    service: { name: "Ledger", hosts: [service.url], auth: "key" },
  });
  await trpc.connects.pasteKey.mutate({ id: "ledger", key: API_KEY });

  return ["/api/members", "/api/budgets", "/api/models/prices"];
}

/** As a browser would, through the identity provider and back. */
async function followWithCookies(start: string): Promise<void> {
  let cookie = "";
  for (let next: string | null = start; next?.startsWith("http"); ) {
    const { headers }: Response = await fetch(next, { redirect: "manual", headers: { cookie } });
    cookie ||= headers.getSetCookie()[0]?.split(";")[0] ?? "";
    next = headers.get("location");
  }
}
