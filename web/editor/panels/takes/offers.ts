import type { Format } from "../../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { graphOf } from "../../../../shared/app/graph.ts";
import { sourceType } from "../../../../shared/app/port-types.ts";
import { FORM, parseFrom, stageName } from "../../../../shared/app/stage.ts";
import {
  FORM_UID,
  fromOf,
  type Inlet,
  judgeLink,
  type Link,
  outletsOf,
} from "../../../../shared/change/gestures/link.ts";

export interface Offer {
  link: Link;
  from: string;
  /** Such as "leads from Find companies". */
  label: string;
  format: Format | undefined;
}

/** Every file field and artifact that could be connected to a stage, or to one of its ports. */
export function offersTo(definition: AppDefinition, inlet: Inlet): Offer[] {
  const nodes = [FORM_UID, ...graphOf(definition).order.map(({ uid }) => uid)];
  return nodes
    .flatMap((node) => outletsOf(definition, node))
    .flatMap((outlet) => {
      const link = { outlet, inlet };
      const from = fromOf(definition, outlet);
      if (!from || judgeLink(definition, link).kind === "refused") return [];
      const label = `${parseFrom(from).output} from ${giverOf(definition, from)}`;
      return [{ link, from, label, format: sourceType(definition, from)?.format }];
    });
}

/** What people call the stage, or the form, that a port's `from` names. */
export function giverOf(definition: AppDefinition, from: string): string | undefined {
  const { owner } = parseFrom(from);
  const stage = graphOf(definition).byId.get(owner);
  return owner === FORM ? "the form" : stage && stageName(stage);
}
