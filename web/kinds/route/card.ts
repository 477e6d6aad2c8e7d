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
    ...routes.map(
      (route): Fact => [
        `Route ${stageName(route)}`,
        route.when?.trim() || route.description?.trim() || (goal === undefined ? "Otherwise" : "Chosen by its name"),
        route.when?.trim() ? true : undefined,
      ],
    ),
  ],
  mainSetting: "routes",
  Panel: lazyRouteComponent(() => import("./panel.tsx"), "RoutePanel"),
};
