export {};

declare module "../platform/db/database.ts" {
  interface Database {
    person_secrets: {
      user_id: string;
      key: string;
      sealed: string;
    };
  }
}
