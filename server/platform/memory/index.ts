export { MB, memory, type Requester } from "./budget.ts";
