import { z } from "zod";
import type { Change } from "../../../../shared/change/diff.ts";
import { aboutApp, memberProcedure, pageInput, pageOf, router } from "../../../platform/rpc/index.ts";
import { appReplySchema } from "../app-reply.ts";
import { storedDefinitionSchema } from "../reply-schemas.ts";
import { diffVersions, getVersion, listVersions, rollBack, versionSummarySchema } from "./history.ts";

const id = z.string();
const version = z.number().int();

const changeSchema = z
  .object({
    kind: z.enum(["added", "removed", "changed", "renamed", "reordered"]),
    path: z.string().describe("By ids, like `stages.enrich.goal`"),
    before: z.unknown(),
    after: z.unknown(),
  })
  .and(z.custom<Change>());

export const versionsRouter = router({
  list: memberProcedure
    .meta({
      token: ["read", aboutApp("id")],
      rest: { method: "GET", path: "/api/apps/:id/versions", paged: true, summary: "List an App's versions" },
    })
    .input(z.object({ id, ...pageInput }))
    .output(pageOf(versionSummarySchema))
    .query(({ ctx, input }) => listVersions(ctx, input)),

  get: memberProcedure
    .meta({
      token: ["read", aboutApp("id")],
      rest: { method: "GET", path: "/api/apps/:id/versions/:version", summary: "Read one version" },
    })
    .input(z.object({ id, version }))
    .output(z.object({ id, version }).and(storedDefinitionSchema))
    .query(({ ctx, input }) => getVersion(ctx, input.id, input.version)),

  diff: memberProcedure
    .meta({
      token: ["read", aboutApp("id")],
      rest: { method: "GET", path: "/api/apps/:id/diff", summary: "Compare two versions" },
    })
    .input(z.object({ id, from: version.optional(), to: version.optional() }))
    .output(z.object({ from: version, to: version, changes: z.array(changeSchema) }))
    .query(({ ctx, input }) => diffVersions(ctx, input)),

  rollback: memberProcedure
    .meta({
      token: ["write", aboutApp("id")],
      rest: { method: "POST", path: "/api/apps/:id/rollback", summary: "Save an old version as the newest" },
    })
    .input(z.object({ id, version }))
    .output(appReplySchema)
    .mutation(({ ctx, input }) => rollBack(ctx, input.id, input.version)),
});
