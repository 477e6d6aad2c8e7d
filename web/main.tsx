import "./zod-without-eval.ts";
import { createRouter, RouterProvider } from "@tanstack/react-router";
import { Tooltip } from "radix-ui";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { ignoreRepeatedPresses } from "./api/act-once.ts";
import { ApiProvider, createApi } from "./api/create-api.tsx";
import { routeTree } from "./routes.tsx";
import { PageError, PageNotFound } from "./shell/page-error.tsx";
import { applyTheme, storedTheme } from "./shell/theme.ts";
import { Loading } from "./ui/loading.tsx";
import { Toaster } from "./ui/toaster.tsx";

const api = createApi();
const router = createRouter({
  routeTree,
  context: api,
  defaultPreload: "intent",
  defaultPendingComponent: () => <Loading />,
  defaultPendingMs: 200,
  defaultPendingMinMs: 0,
  defaultErrorComponent: PageError,
  defaultNotFoundComponent: PageNotFound,
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}

applyTheme(storedTheme());
ignoreRepeatedPresses(api.queryClient.getMutationCache());

const root = document.getElementById("root");
if (!root) throw new Error("index.html has no #root.");
createRoot(root).render(
  <StrictMode>
    <ApiProvider api={api}>
      <Tooltip.Provider delayDuration={400}>
        <RouterProvider router={router} />
        <Toaster />
      </Tooltip.Provider>
    </ApiProvider>
  </StrictMode>,
);
