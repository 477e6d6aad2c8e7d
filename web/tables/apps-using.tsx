import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Fragment, type ReactNode } from "react";
import { useTRPC } from "../api/trpc.ts";
import { Loaded } from "../ui/loading.tsx";
import { formatCount } from "../ui/quantities.ts";

interface AppsUsingProps {
  table: { id: string };
  /** Gets the Apps as part of a sentence, or nothing where there are none. */
  children: (apps: ReactNode) => ReactNode;
}

export function AppsUsing({ table, children }: AppsUsingProps): ReactNode {
  const uses = useQuery(useTRPC().storedTables.uses.queryOptions({ id: table.id }, { gcTime: 0 }));
  return (
    <Loaded query={uses}>
      {({ apps, other_apps }) =>
        children(
          apps.length + other_apps > 0 && (
            <>
              {apps.map(({ id, name }, at) => (
                <Fragment key={id}>
                  {at > 0 && ", "}
                  <Link to="/apps/$appId/design" params={{ appId: id }} target="_blank" className="link">
                    {name}
                  </Link>
                </Fragment>
              ))}
              {other_apps > 0 &&
                `${apps.length > 0 ? " and " : ""}${formatCount(other_apps, "App")} that you cannot see`}
            </>
          ),
        )
      }
    </Loaded>
  );
}
