import { createStore, type StoreApi } from "zustand/vanilla";

/** True while the page has work that the server lacks. It then stays in view even if the session ends. */
export const hasUnsentWork: StoreApi<boolean> = createStore(() => false);
