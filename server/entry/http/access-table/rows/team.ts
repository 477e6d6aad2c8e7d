import { ADMINS, ANYONE, APP_OWNER, everyone } from "../access.ts";
import { app } from "../fixtures.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";
import { SAVED_KEY } from "../secrets.ts";

const member: Fixture = async ({ server }) => (await server.addUser()).actor.id;
const owner: Fixture = (scene) => scene.owner.actor.id;
const invited: Fixture<{ id: string; link: string }> = ({ admin }) => admin.trpc.invitations.create.mutate({});
const invitation: Fixture = async (scene) => (await scene.get(invited)).id;
const token: Fixture = async (scene) => (await scene.get(invited)).link.replace(/.*=/, "");
const newcomer = { name: "New", email: "new@example.com", password: "a password for tests" };
const issuer: Fixture = ({ server }) => `${server.url}/api/no-provider`;
const provider = { name: "Provider", issuer, client_id: "stagecraft", client_secret: SAVED_KEY };

export const rows: Rows = {
  "invitations.list": [ADMINS],
  "invitations.create": [ADMINS, {}],
  "invitations.revoke": [ADMINS, { id: invitation }],
  "invitations.read": [ANYONE, { token }],
  "invitations.accept, without the link": [everyone(404), { ...newcomer, token: "none" }],
  "team.setRole": [ADMINS, { id: member, role: "admin" }],
  "team.holdings": [ADMINS, { id: owner }],
  "team.remove": [ADMINS, { id: member }],
  "team.handover, for anyone but the heir": [{ ...everyone(404), anonymous: 401 }, { id: member }],
  "team.leavers": [ADMINS],
  "team.handOverLeftApps, of someone who is still a member": [
    { ...ADMINS, admin: 404 },
    { id: owner, heir_id: member },
  ],
  "team.handOver": [APP_OWNER, { id: app, owner_id: member }],
  "team.auditLog": [ADMINS, {}],
  "team.auditLog, of one App": [ADMINS, { app_id: app }],
  "team.auditedPeople": [ADMINS],
  "oidc.offer": [ANYONE],
  "oidc.get": [ADMINS],
  "oidc.save, where no provider answers": [{ ...ADMINS, admin: 422 }, provider],
  "oidc.remove": [ADMINS],
  "GET /api/oidc/start": [ANYONE],
  "GET /api/oidc/callback": [ANYONE],
};
