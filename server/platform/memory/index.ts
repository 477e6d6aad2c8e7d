export { MB, type MemoryPlace, type MemoryReservation, memory, type Requester } from "./budget.ts";
