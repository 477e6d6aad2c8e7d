import { ADMINS, ANYONE, everyone, ITS_MAKER, MEMBERS } from "../access.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";

const password = "a password for tests";
const email: Fixture = async ({ server }) => (await server.addUser()).actor.email;
const token: Fixture = async ({ owner }) => (await owner.trpc.tokens.create.mutate({ name: "Job" })).id;

export const rows: Rows = {
  "accounts.session": [ANYONE],
  "accounts.setUp, once there is an admin": [everyone(403), { name: "Late", email: "late@example.com", password }],
  "accounts.signIn, without the password": [everyone(401), { email, password }],
  "accounts.signOut": [ANYONE],
  "accounts.readPasswordLink, without the link": [everyone(404), { token: "none" }],
  "accounts.setPassword, without the link": [everyone(404), { token: "none", password }],
  "accounts.changePassword, which no API token may do": [everyone(401), { current: password, password }],
  "accounts.hasPassword": [MEMBERS],
  "accounts.rename": [MEMBERS, { name: "Renamed" }],
  "accounts.members": [MEMBERS],
  "accounts.resetPassword": [ADMINS, { email }],
  "tokens.list": [MEMBERS],
  "tokens.create": [MEMBERS, { name: "Job" }],
  "tokens.revoke": [ITS_MAKER, { id: token }],
};
