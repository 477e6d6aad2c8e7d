import { z } from "zod";

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
export const headerNameSchema = z.string().regex(HEADER_NAME, "A header's name is one word, like X-Api-Key.");
