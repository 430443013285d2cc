import { createContext, useContext } from "react";
import type { Catalog } from "./shapes";

export const CatalogContext = createContext<Catalog>({ types: [], functions: [], readOnly: true });
export const useCatalog = () => useContext(CatalogContext);
