/** The body of a request to a route with `takesForms`. Its procedure reads it, once it knows the caller. */
export abstract class UnreadBody {
  /** Its Content-Type, or nothing. */
  abstract readonly type: string;
  /** Refuses a body of more than `limit` bytes. */
  abstract readonly chunks: (limit: number) => AsyncIterable<Buffer>;
  /** Under the limits of every other JSON body. */
  abstract parseJson(text: string): Promise<unknown>;
}
