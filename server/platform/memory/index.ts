export { MB, type MemoryReservation, memory, type Requester } from "./budget.ts";
