import type { Template } from "./template.ts";

const ANSWERS = {
  brief:
    "A notice that the office is closed on Friday 12 March for electrical work. Everyone works from home that day.",
  audience: "All staff",
  tone: "friendly",
};

/** Model-written. */
const SAMPLE_DRAFT = `## The office is closed on Friday 12 March

Hello everyone,

The office will be closed on **Friday 12 March** for electrical work, so we will all be working from home that day.

Please take your laptop, and anything else that you need, with you on Thursday evening.

Thank you!
`;

export const draftUntilApproved: Template = {
  id: "draft-until-approved",
  document: {
    name: "Draft Until Approved",
    description: "Draft a text, and send it back with your notes until it is right.",
    icon: "✍️",
    tags: ["writing"],
    input_schema: [
      {
        id: "brief",
        label: "What to write",
        type: "textarea",
        required: true,
        placeholder: "A notice that the office is closed on Friday",
        description: "Give the facts that it must hold.",
      },
      { id: "audience", label: "For whom", type: "text", placeholder: "All staff" },
      {
        id: "tone",
        label: "Tone",
        type: "select",
        options: ["friendly", "formal", "plain", "persuasive"],
        default: "friendly",
      },
    ],
    stages: [
      {
        id: "draft",
        name: "Draft",
        stage_type: "agent",
        temperature: 0.4,
        goal:
          "Write this{{#if audience}} for {{audience}}{{/if}}{{#if tone}}, in a {{tone}} tone{{/if}}:\n\n{{brief}}\n\n" +
          "Make up no names, dates or figures. Give only the text itself, ready to use, with no remarks about it.",
        artifact_defs: [{ id: "text", title: "Text", format: "markdown" }],
      },
      {
        id: "review",
        name: "Review",
        stage_type: "human",
        human_message: "Approve the text, with any edits of your own, or request changes and say what to do better.",
        repeat: { from: "draft", max_rounds: 10 },
      },
    ],
    examples: [
      {
        id: "office_closed",
        name: "Office closed",
        input: ANSWERS,
        checks: [
          { artifact: "review.text", kind: "contains", value: "March" },
          { artifact: "review.text", kind: "condition", value: "text.length < 2000" },
          {
            artifact: "review.text",
            kind: "rubric",
            value: "It tells staff in a friendly way when and why the office is closed, and to work from home.",
          },
        ],
      },
    ],
  },
  sample: { input: ANSWERS },
  sampleOutputs: [{ stage: "draft", artifact: "text", text: SAMPLE_DRAFT }],
};
