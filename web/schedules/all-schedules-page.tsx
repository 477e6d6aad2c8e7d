import { Link, useSearch } from "@tanstack/react-router";
import { CalendarClock } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Loaded } from "../ui/loading.tsx";
import { PageHeader } from "../ui/page-header.tsx";
import { ScheduleBrowser } from "./schedule-browser.tsx";
import { useSchedules } from "./use-schedules.ts";

export function AllSchedulesPage(): ReactNode {
  const { schedule: id } = useSearch({ from: "/workspace/schedules" });
  const schedules = useSchedules(undefined);
  const toApps = (
    <Button asChild>
      <Link to="/">Choose an App</Link>
    </Button>
  );
  return (
    <>
      <PageHeader title="Schedules" />
      <Loaded query={schedules}>
        {(list) =>
          list.length > 0 ? (
            <ScheduleBrowser schedules={list} openId={id} namesApps />
          ) : (
            <EmptyState icon={CalendarClock} title="You have no schedules" action={toApps}>
              Make one in an App’s Schedules tab, and the App runs by itself.
            </EmptyState>
          )
        }
      </Loaded>
    </>
  );
}
