// Both module systems share one copy, so that `instanceof` works across them.
export type * from "./index.cjs";
export {
  check,
  classify,
  convert,
  fetch,
  GatepostError,
  parseLlmsTxt,
  Robots,
  search,
} from "./index.cjs";
