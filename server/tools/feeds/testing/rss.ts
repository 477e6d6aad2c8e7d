/** An item's elements by name, with their content as it is written. */
export type RssItem = Record<string, string>;

export function rss(items: RssItem[], title = "Harbour Post"): string {
  const elements = (item: RssItem): string[] => Object.entries(item).map(([tag, xml]) => `<${tag}>${xml}</${tag}>`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>
<title>${title}</title><link>https://post.example/</link>
${items.map((item) => `<item>${elements(item).join("")}</item>`).join("\n")}
</channel></rss>`;
}

/** The day of March 2027 is its number. */
export function story(number: number): RssItem {
  const pubDate = new Date(Date.UTC(2027, 2, number, 9, 30)).toUTCString();
  return { guid: String(number), title: `Story ${number}`, link: `https://post.example/${number}`, pubDate };
}
