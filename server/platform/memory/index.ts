export { MB, memory, type Requester, type Reservation } from "./budget.ts";
