import { ITS_MAKER, MEMBERS } from "../access.ts";
import type { Rows } from "../row.ts";
import type { Fixture } from "../scene.ts";
import { OWNERS_DATA } from "../secrets.ts";

const file = new File([`note\n${OWNERS_DATA}\n`], "notes.csv");

const upload: Fixture = async (scene) => {
  const form = new FormData();
  form.set("file", file);
  return (await scene.as("owner").call("POST", "/api/files", form)).id;
};

export const rows: Rows = {
  "POST /api/files": [MEMBERS, { file }],
  "files.preview": [ITS_MAKER, { id: upload }],
  "files.text": [ITS_MAKER, { id: upload }],
  "files.correct": [ITS_MAKER, { id: upload, reading: { delimiter: ";" } }],
};
