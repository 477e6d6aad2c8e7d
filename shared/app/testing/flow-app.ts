import { agent, review } from "./documents.ts";

const reply = { artifact_defs: [{ id: "reply", format: "markdown" }] };

/** In the plain form, with every key of loops, routes, merges, waits and groups. */
export const FLOW_APP = {
  name: "Complaints",
  input_schema: [
    { id: "complaint", type: "textarea", required: true },
    { id: "amount", type: "number" },
    { id: "teams", type: "file", format: "csv", required: true },
  ],
  stages: [
    agent("read", { goal: "Sum up this complaint for a colleague: {{complaint}}", artifact_inputs: [] }),
    {
      id: "size",
      stage_type: "route",
      routes: [
        { id: "large", name: "Large claim", when: "amount > 500" },
        { id: "medium", when: "amount > 50" },
        { id: "small" },
      ],
    },
    agent("offer", { after: ["size.large"], goal: "Write offer {{round}}. {{previous.check.response}}", ...reply }),
    review("check", { repeat: { from: "offer", max_rounds: 3 } }),
    agent("thanks", { after: ["size.medium", "size.small"], ...reply }),
    agent("letter", {
      artifact_inputs: [{ id: "reply", from: ["check.reply", "thanks.reply"] }],
      goal: "Make a letter of this, asking for an answer at {{callbacks.answer}}: {{reply}}",
      repeat: { from: "letter", until: "letter_out.length < 900", on_limit: "continue" },
    }),
    { id: "answer", stage_type: "wait", callback: true, wait_ms: 86_400_000 },
    {
      id: "mood",
      stage_type: "route",
      goal: "Decide from the answer whether the customer is content.",
      temperature: 0,
      routes: [
        { id: "content", description: "They accept" },
        { id: "cross", description: "They do not" },
      ],
    },
    {
      id: "later",
      stage_type: "wait",
      after: ["mood.cross"],
      until: '{{add(today(), 3, "days")}}',
      time_zone: "Europe/Paris",
    },
    agent("brief", {
      after: ["later"],
      artifact_inputs: [{ from: "input.teams" }],
      for_each: { over: "teams", through: "sign" },
    }),
    review("sign"),
  ],
};
