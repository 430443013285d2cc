/** The types that a script node sees. Reference this file from a script to get completion and checks in an editor. */
declare namespace weft {
  /**
   * A cell. An int past 2^53 is a bigint, and a decimal that a number would change is a LongDecimal.
   * Dates and timestamps are ISO 8601 strings, a datetime is one with a space and no zone, and bytes are base64.
   */
  type Cell = null | boolean | number | bigint | LongDecimal | string | Cell[] | { [key: string]: Cell };

  /** An object that is written as an exact decimal, such as a `Money` of "weft/money". */
  interface Exact {
    toDecimalText(): string;
  }

  /** It keeps its digits. Arithmetic on one of 10^13 or more throws, since it would lose cents: use "weft/money". */
  interface LongDecimal extends Exact {
    toFixed(places?: number): string;
    toString(): string;
    valueOf(): number;
  }

  /** What may be written to a cell. A Date becomes a timestamp, and undefined becomes null. */
  type Output = Cell | Exact | Date | Uint8Array | undefined | readonly Output[] | { [key: string]: Output };

  type Row = { [column: string]: Output };

  type Level = "info" | "warning" | "error";

  /** A read-only list of rows, with lookups that use an index. */
  interface Table<R = Row> extends ReadonlyArray<R> {
    /** The rows as an ordinary list, which can be sorted or changed. */
    rows(): R[];
    /** The first row whose column matches the value, or null. Further pairs of a column and a value may follow. */
    find(column: string, value: Output, ...more: Output[]): R | null;
    find<S extends R>(test: (row: R, index: number, table: readonly R[]) => row is S): S | undefined;
    find(test: (row: R, index: number, table: readonly R[]) => unknown): R | undefined;
    /** Every row whose column matches the value, in order. */
    findAll(column: string, value: Output, ...more: Output[]): R[];
  }

  interface Context<R = Row, Tables = Record<string, Table>, State = Record<string, Output>> {
    /** The row set. Inside `row`, using it holds the whole row set in memory. */
    readonly rows: Table<R>;
    /** The node's wires, by their handles. */
    readonly tables: Tables;
    readonly params: Readonly<Record<string, Cell>>;
    readonly run: {
      readonly id: string;
      readonly workflow: string;
      /** The date of the scheduled time, in the schedule's zone. */
      readonly date: string;
      readonly scheduledAt: string;
      /** The scheduled time of the latest successful run, or the start of 1970. */
      readonly lastSuccessAt: string;
    };
    /** What the last successful run left here. Changes are kept if this run succeeds. A parallel script may only read it. */
    state: State;
    /** Raises an exception: inside `row` on the current row, and inside `run` on the row given, if any. */
    raise(level: Level, message: string, row?: object): void;
  }
}

/** Writes to the run's log. */
declare const console: Record<"log" | "info" | "debug" | "warn" | "error", (...values: unknown[]) => void>;
