import type { Template } from "./template.ts";

export const plainEnglishExplainer: Template = {
  id: "plain-english-explainer",
  document: {
    name: "Plain English Explainer",
    description: "Explain a technical term in 200 words.",
    icon: "📖",
    tags: ["writing"],
    input_schema: [
      { id: "term", label: "Term", type: "text", required: true, placeholder: "Database index" },
      { id: "with_example", label: "Add an example", type: "boolean", default: true },
      {
        id: "setting",
        label: "Set the example in",
        type: "select",
        options: ["a kitchen", "a shop", "a library", "a garden"],
        default: "a kitchen",
        show_if: "with_example == true",
      },
    ],
    stages: [
      {
        id: "explain",
        name: "Explain",
        stage_type: "agent",
        temperature: 0.2,
        goal:
          "Explain {{term}} in about 200 words to someone with no technical training. Use short sentences and no jargon." +
          "{{#if with_example}} End with an example set in {{setting}}.{{/if}}",
        artifact_defs: [{ id: "explanation", title: "Explanation", format: "markdown" }],
      },
    ],
    examples: [
      {
        id: "database_index",
        name: "Database index",
        input: { term: "Database index", with_example: true, setting: "a kitchen" },
        checks: [
          { artifact: "explain.explanation", kind: "contains", value: "index" },
          { artifact: "explain.explanation", kind: "condition", value: "explanation.length < 2500" },
          {
            artifact: "explain.explanation",
            kind: "rubric",
            value: "Someone with no technical training could follow it, and it has an example set in a kitchen.",
          },
        ],
      },
    ],
  },
  sample: { input: { term: "Database index" } },
};
