import { lazyRouteComponent } from "@tanstack/react-router";
import { Signpost } from "lucide-react";
import { stageName } from "../../../shared/app/stage.ts";
import { type Fact, type KindCard, opening } from "../card.ts";

export const routeCard: KindCard<"route"> = {
  label: "Route",
  icon: Signpost,
  color: "var(--color-route)",
  purpose: "Takes one of several ways",
  summarize: ({ goal }) =>
    goal === undefined ? "Takes the first route whose condition holds." : opening(goal) || "A model chooses.",
  facts: ({ goal, routes }) => [
    ["Goal", goal],
    ...routes.map((route): Fact => [stageName(route), route.when ?? route.description ?? "Otherwise"]),
  ],
  mainSetting: "routes",
  Panel: lazyRouteComponent(() => import("./panel.tsx"), "RoutePanel"),
};
