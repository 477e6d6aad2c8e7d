export { memory, type Requester } from "./budget.ts";
