export { findPeople, loadDirectory, requireNames } from "./directory.ts";
export {
  createGroup,
  deleteGroup,
  groupFormSchema,
  groupsOf,
  leaveGroups,
  listGroups,
  requireGroup,
  updateGroup,
} from "./groups.ts";
