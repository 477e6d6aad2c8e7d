import { z } from "zod";
import { breakageSchema } from "../../../../shared/app/breakage.ts";
import { StartupError } from "../../../platform/config/index.ts";
import { findApp, Remote } from "./remote.ts";
import { tell, wholeNumber } from "./terminal.ts";

const flag = z.boolean().optional();

const optionsSchema = z
  .object({ version: wholeNumber("version"), latest: flag, back: flag, follow: flag, force: flag })
  .refine(
    ({ version, latest, back, follow }) => [version, latest, back, follow].filter(Boolean).length <= 1,
    "Give only one of --version, --latest, --back and --follow.",
  );

const stateSchema = z.object({
  live_version: z.int().nullable(),
  latest_version: z.int(),
  previous_version: z.int().nullable(),
});

const previewSchema = z.object({ breaks: z.array(breakageSchema) });

/** Prints the version that runs afterwards. Going back is for emergencies, so nothing that it breaks stops it. */
export async function goLive(app: string, given: unknown): Promise<number> {
  const { version, latest, back, follow, force } = optionsSchema.parse(given);
  const remote = new Remote();
  const path = `/api/apps/${await findApp(remote, app)}/live`;
  let state = await remote.json(stateSchema, "GET", path);
  if (back && state.previous_version === null)
    throw new StartupError("No other version was live before this one. Name one with --version.");
  const target = back ? state.previous_version : latest || follow ? state.latest_version : version;

  if (target) {
    const { breaks } = await remote.json(previewSchema, "GET", `${path}/preview?version=${target}`);
    for (const { message } of breaks) tell(`warning: ${message}`);
    // Consent can be given only once a version is there to be allowed, so waiting for it would never end.
    if (!force && !back && breaks.some(({ code }) => code !== "needs_consent"))
      throw new StartupError(`Nothing was changed. Add --force to go live with v${target} all the same.`);
    const expected_version = state.live_version ?? state.latest_version;
    await remote.json(z.object({}), "PUT", path, { version: follow ? null : target, expected_version });
    state = await remote.json(stateSchema, "GET", path);
  }

  const { live_version, latest_version } = state;
  tell(
    live_version === null
      ? `Runs follow every save, now v${latest_version}.`
      : `v${live_version} is live. The latest is v${latest_version}.`,
  );
  console.log(live_version ?? latest_version);
  return 0;
}
