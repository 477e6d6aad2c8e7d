import { Link, useNavigate, useSearch } from "@tanstack/react-router";
import { CalendarClock, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { useApp } from "../api/app.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loaded } from "../ui/loading.tsx";
import { AppHeaderActions } from "../ui/page-header.tsx";
import { ScheduleBrowser } from "./schedule-browser.tsx";
import { ScheduleForm } from "./schedule-form.tsx";
import { useSchedules } from "./use-schedules.ts";

export function SchedulesTab(): ReactNode {
  const app = useApp();
  const { schedule: id, edit } = useSearch({ from: "/workspace/apps/$appId/schedules" });
  const navigate = useNavigate({ from: "/apps/$appId/schedules" });
  const schedules = useSchedules(app.id);
  const show = (schedule: string | undefined): void => void navigate({ search: { schedule } });
  const create = app.can.run && (
    <Button asChild variant="primary" icon={Plus}>
      <Link to="/apps/$appId/schedules" params={{ appId: app.id }} search={{ edit: true }}>
        New schedule
      </Link>
    </Button>
  );

  return (
    <Loaded query={schedules}>
      {(list) => {
        const edited = list.find((schedule) => schedule.id === id);
        if (edit && app.can.run && (edited || !id)) return <ScheduleForm key={id} saved={edited} onDone={show} />;
        if (list.length === 0) {
          return (
            <EmptyState
              icon={CalendarClock}
              title={app.can.edit ? "No schedules yet" : "You have no schedule for this App"}
              action={create}
            >
              {app.can.run
                ? `A schedule runs it${app.can.edit ? "" : " as you,"} with answers that you save, and tells you when it fails.`
                : `Only ${app.run_role} may run it. Ask ${app.owner.name} to change that.`}
            </EmptyState>
          );
        }
        return (
          <>
            <AppHeaderActions>{create}</AppHeaderActions>
            <ScheduleBrowser schedules={list} openId={id} />
          </>
        );
      }}
    </Loaded>
  );
}
