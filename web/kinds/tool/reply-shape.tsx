import { useMutation } from "@tanstack/react-query";
import { History, Play } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { isHeldBack, isReply, learnReplySchema } from "../../../shared/app/learn-schema.ts";
import type { ArtifactDef, StageOf } from "../../../shared/app/stage.ts";
import { updateArtifact } from "../../../shared/change/gestures/artifacts.ts";
import { type JsonObject, parseJsonText } from "../../../shared/json.ts";
import { asSchema, kindsOf, leavesOf } from "../../../shared/kinds/tool/conversions/template-schema.ts";
import type { Artifact } from "../../../shared/run/run.ts";
import { fetchText } from "../../artifacts/artifact-queries.ts";
import { Block, Hint } from "../../editor/panels/layout/block.tsx";
import { useEdit } from "../../editor/panels/use-edit.ts";
import { ForRealSwitch } from "../../editor/trial/start/controls.tsx";
import { useLastOutput, useLastResults, useTrials } from "../../editor/trial/trial-context.ts";
import { Button } from "../../ui/button.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";

/** Types the result of an `http_request` from a real one. Only JSON has a shape. */
export function ReplyShape({ stage }: { stage: StageOf<"tool"> }): ReactNode {
  const [artifact] = stage.artifact_defs;
  return artifact?.format === "json" && <Learner stage={stage} artifact={artifact} />;
}

function Learner({ stage, artifact }: { stage: StageOf<"tool">; artifact: ArtifactDef }): ReactNode {
  const edit = useEdit();
  const { start, starting, forReal } = useTrials();
  const keep = (schema: JsonObject | undefined): void => edit(updateArtifact(stage.uid, artifact.uid, { schema }));
  const {
    mutate: learn,
    isPending,
    error,
  } = useMutation({
    mutationFn: schemaOf,
    onSuccess: (schema) => keep(schema),
    meta: { inline: true },
  });

  const last = useLastOutput(stage, artifact.uid);
  const [awaited, setAwaited] = useState<string>();
  const answer = useLastResults()?.outputs.find(
    ({ run_id, def_uid }) => run_id === awaited && def_uid === artifact.uid,
  );
  useEffect(() => {
    if (!answer) return;
    setAwaited(undefined);
    learn(answer.artifact);
  }, [answer, learn]);

  const { method = "GET" } = stage.arguments;
  const isWrite = method !== "GET" && method !== "HEAD";
  const forget = artifact.schema && (
    <Button variant="ghost" size="sm" onClick={() => keep(undefined)}>
      Forget it
    </Button>
  );
  return (
    <Block title="Shape of the reply" action={forget}>
      <div role="status">
        <Hint>
          {artifact.schema ? describe(artifact.schema) : "Learn it once, and later stages can pick its parts by name."}
        </Hint>
      </div>
      {isWrite && (
        <ForRealSwitch hint="This request may change something, so a test holds it back until you turn this on." />
      )}
      <div className="flex flex-wrap gap-1.5">
        <Button
          size="sm"
          icon={Play}
          disabled={isWrite && !forReal}
          busy={starting?.kind === "stage"}
          onClick={() => start({ kind: "stage", uid: stage.uid, onStarted: setAwaited })}
        >
          {forReal ? "Send for real and learn" : "Learn from a test call"}
        </Button>
        {last?.format === "json" && (
          <Button size="sm" icon={History} busy={isPending} onClick={() => learn(last)}>
            Use the last reply
          </Button>
        )}
      </div>
      <ErrorNotice error={error} />
    </Block>
  );
}

/** Under `for_each` the artifact is a list of replies, and its schema describes one. */
async function schemaOf(sample: Artifact): Promise<JsonObject> {
  const value = parseJsonText(await fetchText(sample));
  const results = [value].flat();
  if (results.some(isHeldBack))
    throw new Error(
      "The last test held this call back, so there is no reply. Turn on Send for real, and test it again.",
    );
  const replies = results.filter(isReply);
  if (replies.length === 0) throw new Error("The last result holds no reply. Make a test call.");
  return learnReplySchema(replies);
}

const NAMES_SHOWN = 6;

function describe(schema: JsonObject): string {
  const body = asSchema(asSchema(schema.properties).body);
  const isList = kindsOf(body).includes("array");
  const names = [...new Set(leavesOf(isList ? asSchema(body.items) : body).map(({ path }) => path[0]))];
  if (kindsOf(body).includes("string")) return "Its body is text. To read XML or a page, add a stage from Convert.";
  if (names.length === 0)
    return `${isList ? "Its body is a list, but nothing" : "Nothing"} is known of what its body holds.`;
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "";
  return `Its body ${isList ? "is a list, each with" : "has"} ${names.slice(0, NAMES_SHOWN).join(", ")}${more}. Change it under Produces.`;
}
