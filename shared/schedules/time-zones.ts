/**
 * Zones that `Intl` lists under a name which the tz database has since replaced. Either name works wherever a zone is
 * taken, so a stored one is never rewritten.
 */
const RENAMED = new Map([
  ["Africa/Asmera", "Africa/Asmara"],
  ["America/Buenos_Aires", "America/Argentina/Buenos_Aires"],
  ["America/Catamarca", "America/Argentina/Catamarca"],
  ["America/Coral_Harbour", "America/Atikokan"],
  ["America/Cordoba", "America/Argentina/Cordoba"],
  ["America/Godthab", "America/Nuuk"],
  ["America/Indianapolis", "America/Indiana/Indianapolis"],
  ["America/Jujuy", "America/Argentina/Jujuy"],
  ["America/Louisville", "America/Kentucky/Louisville"],
  ["America/Mendoza", "America/Argentina/Mendoza"],
  ["Asia/Calcutta", "Asia/Kolkata"],
  ["Asia/Katmandu", "Asia/Kathmandu"],
  ["Asia/Rangoon", "Asia/Yangon"],
  ["Asia/Saigon", "Asia/Ho_Chi_Minh"],
  ["Atlantic/Faeroe", "Atlantic/Faroe"],
  ["Europe/Kiev", "Europe/Kyiv"],
  ["Pacific/Enderbury", "Pacific/Kanton"],
  ["Pacific/Ponape", "Pacific/Pohnpei"],
  ["Pacific/Truk", "Pacific/Chuuk"],
]);

export function currentZoneName(zone: string): string {
  return RENAMED.get(zone) ?? zone;
}

export function formerZoneName(zone: string): string | undefined {
  return [...RENAMED].find(([, current]) => current === zone)?.[0];
}

/** "Asia/Ho Chi Minh". */
export function zoneInWords(zone: string): string {
  return currentZoneName(zone).replaceAll("_", " ");
}

/** Every zone, and `chosen` should it be none of them, once each and under today's name. */
export function timeZones(chosen: string): string[] {
  return [...new Set(["UTC", chosen, ...Intl.supportedValuesOf("timeZone")].map(currentZoneName))].sort();
}
