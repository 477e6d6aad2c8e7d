import { useQuery } from "@tanstack/react-query";
import { Plus, User } from "lucide-react";
import type { ReactNode } from "react";
import { FORMATS } from "../../../shared/app/data-type.ts";
import type { StageOf } from "../../../shared/app/stage.ts";
import { humanStageSchema } from "../../../shared/kinds/human/human.ts";
import { useTRPC } from "../../api/trpc.ts";
import { TemplateBox } from "../../editor/code/template-box.tsx";
import { DurationInput } from "../../editor/panels/controls/number-input.tsx";
import { Pill, Pills } from "../../editor/panels/controls/pill.tsx";
import { FailureRow, ForEachRow, RunIfRow } from "../../editor/panels/flow-rows.tsx";
import { Block, Hint } from "../../editor/panels/layout/block.tsx";
import { Row } from "../../editor/panels/layout/disclosure.tsx";
import { Setting, Spot } from "../../editor/panels/layout/spot.tsx";
import { Produces } from "../../editor/panels/produces.tsx";
import { RepeatRow, RequestChanges } from "../../editor/panels/repeat.tsx";
import { Takes } from "../../editor/panels/takes.tsx";
import { orNothing, useStageEdit } from "../../editor/panels/use-edit.ts";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Menu } from "../../ui/menu.tsx";
import { formatDuration } from "../../ui/quantities.ts";

const WRITABLE_FORMATS = FORMATS.filter((format) => format !== "image" && format !== "file");

export function HumanPanel({ stage }: { stage: StageOf<"human"> }): ReactNode {
  const change = useStageEdit(stage);
  const limit = stage.gate_timeout_ms;
  return (
    <>
      <Block>
        <Setting name="human_message" label="Message">
          <TemplateBox
            stage={stage}
            value={stage.human_message}
            placeholder="Tell the reviewer what to look for."
            onChange={(human_message) => change({ human_message })}
            className="max-h-80 min-h-24"
          />
        </Setting>
      </Block>
      <RequestChanges stage={stage} />
      <Takes stage={stage} />
      <Produces stage={stage} formats={WRITABLE_FORMATS} />
      <Reviewers stage={stage} />
      <RunIfRow stage={stage} />
      <ForEachRow stage={stage} />
      <RepeatRow stage={stage} />
      <Row
        label="Limits"
        spots={["gate_timeout_ms"]}
        summary={limit ? formatDuration(limit) : "Waits for as long as it takes"}
      >
        <Setting name="gate_timeout_ms" label="Time to answer" hint="With no answer by then, the review fails.">
          <DurationInput
            value={limit}
            schema={humanStageSchema.shape.gate_timeout_ms}
            onChange={(gate_timeout_ms) => change({ gate_timeout_ms })}
          />
        </Setting>
      </Row>
      <FailureRow stage={stage} />
    </>
  );
}

function Reviewers({ stage }: { stage: StageOf<"human"> }): ReactNode {
  const change = useStageEdit(stage);
  const { data: members, error } = useQuery(useTRPC().accounts.members.queryOptions());
  const { reviewers = [] } = stage;
  const toggle = (email: string): void => {
    const others = reviewers.filter((other) => other !== email);
    change({ reviewers: orNothing(reviewers.includes(email) ? others : [...others, email]) });
  };
  const nameOf = (email: string): string =>
    members?.find((member) => member.email === email.toLowerCase())?.name ??
    (members ? `${email} (not a member)` : email);
  const items = (members ?? []).map(({ name, email }) => ({
    label: name,
    shortcut: email,
    checked: reviewers.includes(email),
    onSelect: () => toggle(email),
  }));
  const trigger = <IconButton icon={Plus} size="sm" label="Add a reviewer" disabled={!members} />;
  return (
    <Block title="Reviewers" action={<Menu trigger={trigger} items={items} />}>
      <Spot name="reviewers">
        <ErrorNotice error={error} />
        <Pills>
          {[...new Set(reviewers)].map((email) => (
            <Pill key={email} icon={User} label={nameOf(email)} onRemove={() => toggle(email)} />
          ))}
        </Pills>
        {reviewers.length === 0 && <Hint>Whoever starts the run.</Hint>}
      </Spot>
    </Block>
  );
}
