import { Link, useNavigate } from "@tanstack/react-router";
import { Archive, ArchiveRestore, Download, Ellipsis, GitFork, PencilRuler, Play } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Menu } from "../ui/menu.tsx";
import { AppStatus, type AppStatusProps } from "./app-status.tsx";
import { CARD_LINK, LibraryCard } from "./library-card.tsx";
import { useAppActions } from "./use-app-actions.ts";

export function AppCard({ app, lastRun, news }: AppStatusProps): ReactNode {
  const actions = useAppActions(app);
  const navigate = useNavigate();
  const params = { appId: app.id };
  const isEmpty = app.stage_types.length === 0;
  // A run that is still going is what its card leads back to.
  const search = lastRun?.ended_at === null ? { run: lastRun.id } : {};
  return (
    <LibraryCard
      app={app}
      title={
        app.archived_at ? (
          <Link to="/runs" search={{ app: app.id }} className={CARD_LINK}>
            {app.name}
          </Link>
        ) : (
          <Link to={app.can.edit ? "/apps/$appId/design" : "/apps/$appId/run"} params={params} className={CARD_LINK}>
            {app.name}
          </Link>
        )
      }
      status={<AppStatus app={app} lastRun={lastRun} news={news} />}
      action={
        app.archived_at ? (
          <Button icon={ArchiveRestore} busy={actions.busy} onClick={actions.restore}>
            Restore
          </Button>
        ) : isEmpty ? (
          app.can.edit && (
            <Button asChild icon={PencilRuler}>
              <Link to="/apps/$appId/design" params={params}>
                Design
              </Link>
            </Button>
          )
        ) : (
          app.can.run && (
            <Button asChild icon={Play}>
              <Link to="/apps/$appId/run" params={params} search={search}>
                Run
              </Link>
            </Button>
          )
        )
      }
      menu={
        !app.archived_at && (
          <Menu
            trigger={<IconButton icon={Ellipsis} label={`More for ${app.name}`} />}
            items={[
              {
                label: "Open in Design",
                icon: PencilRuler,
                disabled: !app.can.edit,
                onSelect: () => navigate({ to: "/apps/$appId/design", params }),
              },
              { label: "Fork", icon: GitFork, onSelect: actions.fork },
              { label: "Export", icon: Download, onSelect: actions.exportFile },
              { label: "Archive", icon: Archive, disabled: !app.can.own, onSelect: actions.archive },
            ]}
          />
        )
      }
    />
  );
}
