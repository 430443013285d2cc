import { hashColumn } from "./nodes/hash-column.js";
import { listFiles } from "./nodes/list-files.js";
import { writeLines } from "./nodes/write-lines.js";
import { serve } from "./server.js";

serve([listFiles, hashColumn, writeLines]);
