import type { ColumnType, Generated } from "kysely";
import type { Protocol } from "../../../shared/models/provider.ts";

export interface PriceRow {
  model: string;
  input_usd: number;
  cached_input_usd: number | null;
  output_usd: number;
}

declare module "../../platform/db/database.ts" {
  interface Database {
    model_providers: {
      /** Made from the first name that it had. Stages refer to it. */
      id: string;
      name: string;
      base_url: string;
      protocol: Protocol;
      sealed_key: string | null;
      model: string | null;
      /** When an admin made it the default. The one chosen last is the default. */
      chosen_at: Date | null;
      created_at: Generated<Date>;
    };
    model_abilities: {
      base_url: string;
      protocol: Protocol;
      model: string;
      findings: ColumnType<unknown, string, string>;
    };
    model_prices: PriceRow;
  }
}
