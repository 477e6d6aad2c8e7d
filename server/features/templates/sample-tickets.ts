/** Model-written phrases by category, with how often each category turns up. The tickets name no person. */
const PHRASES: [category: string, share: number, messages: string[]][] = [
  [
    "Delivery",
    28,
    [
      "Order # has not arrived, and the tracking page has not changed for a week.",
      "The courier marked parcel # as delivered, but there is nothing at the door.",
      "Can order # still be sent to a different street address?",
      "Only one of the two boxes in shipment # has reached us.",
    ],
  ],
  [
    "Billing",
    22,
    [
      "My card was charged twice for order #.",
      "Invoice # shows the wrong VAT number. Please send a corrected one.",
      "The amount on invoice # is higher than the price that I was quoted.",
      "Why is there a late fee on invoice #? It was paid on time.",
    ],
  ],
  [
    "Returns",
    17,
    [
      "The jacket in order # is too small. How do I send it back?",
      "I returned order # two weeks ago and am still waiting for the refund.",
      "Please send a return label for the lamp in order #.",
    ],
  ],
  [
    "Bug",
    14,
    [
      "The checkout page goes blank and shows error #.",
      "The app crashes whenever I open the basket. The crash code is #.",
      "Searching the catalogue gives error # in every browser that I tried.",
    ],
  ],
  [
    "Account",
    12,
    [
      "The password reset email for account # never comes.",
      "Account # is locked after too many attempts to sign in.",
      "Please close account # and delete its data.",
    ],
  ],
  [
    "Suggestion",
    7,
    [
      "It would be great to have a dark mode. (Customer #)",
      "Could you add a wish list that can be shared? (Customer #)",
      "An idea from customer #: let us repeat a past order with one click.",
    ],
  ],
];

const CLOSINGS = ["", " Thank you.", " This is the second time I have written.", "", " Please reply today."];

export const TICKET_CATEGORIES = PHRASES.map(([category]) => category);

export interface SampleTicket {
  id: string;
  opened: string;
  message: string;
  /** The one that it was written for. It is in no file. */
  category: string;
}

/** The same every time. Each hundred holds the categories in their shares. */
export function sampleTickets(count: number): SampleTicket[] {
  const hundred = PHRASES.flatMap(([category, share, messages]) =>
    Array.from({ length: share }, (_, turn) => ({ category, phrase: messages[turn % messages.length] ?? "" })),
  );
  return Array.from({ length: count }, (_, index) => {
    // 37 shares no factor with 100, so it shuffles.
    const { category = "", phrase = "" } = hundred[(index * 37) % 100] ?? {};
    return {
      id: `T-${String(index + 1).padStart(4, "0")}`,
      opened: `2027-03-${String(1 + Math.floor((index * 28) / count)).padStart(2, "0")}`,
      message:
        phrase.replace("#", String(40_000 + ((index * 7919) % 50_000))) + CLOSINGS[(index % 7) % CLOSINGS.length],
      category,
    };
  });
}

export async function ticketWorkbook(count: number): Promise<Buffer> {
  const { default: writeExcelFile } = await import("write-excel-file/node");
  const rows = sampleTickets(count).map(({ id, opened, message }) => [
    id,
    { value: new Date(opened), type: Date, format: "yyyy-mm-dd" },
    message,
  ]);
  const columns = [{ width: 10 }, { width: 12 }, { width: 100 }];
  return writeExcelFile([["id", "opened", "message"], ...rows], { sheet: "Tickets", columns }).toBuffer();
}
