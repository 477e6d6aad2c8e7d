/** Something that whoever runs the command can mend. Its message is printed alone, with no stack. */
export class StartupError extends Error {}
