import type { ReactNode } from "react";
import { impersonal } from "../../shared/connects/impersonal.ts";
import type { IntegrationView } from "../../shared/connects/integration.ts";
import { ALERTS_PROVIDER, type Audience, type Purposes } from "../../shared/connects/shared-connect.ts";
import { Checkbox } from "../ui/checkbox.tsx";

const LIST = new Intl.ListFormat("en");

export function describePurposes({ for_runs, for_alerts, watches }: Purposes): string {
  const uses = [for_runs && "runs", watches.length > 0 && "triggers", for_alerts && "alerts"];
  return `For its ${LIST.format(uses.filter((use) => use !== false))}`;
}

const RUNNERS: Record<Audience["runners"], string> = {
  editors: "Only they can run it",
  everyone: "Everyone in the workspace can run it",
  admins: "Every admin can run it",
  members: "Every member who is no admin can run it",
};

export function describeAudience({ editors, runners }: Audience): string {
  return `Edited by ${LIST.format(editors)}. ${RUNNERS[runners]}.`;
}

interface PurposeChoicesProps {
  provider: IntegrationView;
  value: Purposes;
  onChange: (purposes: Purposes) => void;
}

/** What a shared connect is asked for, or granted for. */
export function PurposeChoices({ provider, value, onChange }: PurposeChoicesProps): ReactNode {
  const { for_runs, for_alerts, watches } = value;
  const reading = provider.permissions.filter(({ effect }) => effect === "read");
  return (
    <>
      {provider.id === ALERTS_PROVIDER && (
        <fieldset className="flex flex-col gap-2">
          <legend className="mb-2 font-medium">It is used for</legend>
          <Checkbox
            label={`Every run, in place of the runner’s own ${provider.name} account`}
            checked={for_runs}
            onChange={(isOn) => onChange({ ...value, for_runs: isOn, watches: [] })}
          />
          <Checkbox
            label="The App’s alerts"
            checked={for_alerts}
            onChange={(isOn) => onChange({ ...value, for_alerts: isOn })}
          />
        </fieldset>
      )}
      {for_runs && (
        <fieldset className="flex flex-col gap-2">
          <legend className="mb-2 font-medium">Triggers that belong to the App may</legend>
          {reading.map(({ id, label }) => (
            <Checkbox
              key={id}
              label={impersonal(label)}
              checked={watches.includes(id)}
              onChange={(isOn) =>
                onChange({ ...value, watches: isOn ? [...watches, id] : watches.filter((other) => other !== id) })
              }
            />
          ))}
        </fieldset>
      )}
    </>
  );
}
