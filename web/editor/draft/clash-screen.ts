import { lazy } from "react";

/** Few visits to the editor meet a clash. */
export const LazyClashScreen = lazy(async () => ({
  default: (await import("../../versions/clash-screen.tsx")).ClashScreen,
}));
