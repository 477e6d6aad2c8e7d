import { expect, test } from "vitest";
import { LIST_MAIL, SEND_MAIL, startConnectRig } from "../connects/testing/connect-rig.ts";

const { person } = await startConnectRig();

test("a schedule tells its owner what consent it lacks, and stays on the version that they accepted", async () => {
  const [author, member] = [await person(["mail_read", "mail_send"]), await person(["mail_read", "mail_send"])];
  const { schedules, consents, notices } = member.user.trpc;
  const app_id = await author.save([LIST_MAIL]);
  await author.user.trpc.apps.setAccess.mutate({ id: app_id, visibility: "team" });
  const { id } = await schedules.create.mutate({ app_id, every_minutes: 60 });
  const run = () => schedules.run.mutate({ id, wait: 50 });
  async function allow() {
    const { consent } = await consents.readiness.query({ app_id });
    await consents.give.mutate({ app_id, fingerprint: consent?.fingerprint ?? "" });
  }

  expect((await run()).error?.code).toBe("connect_unauthorized");
  expect(await notices.list.query()).toMatchObject([{ body: expect.stringContaining("your connects") }]);
  await allow();
  await author.update(app_id, [LIST_MAIL, SEND_MAIL]);
  expect(await run()).toMatchObject({ status: "completed", app_version: 1 });
  await allow();
  expect((await schedules.get.query({ id })).version).toBe(2);
});
