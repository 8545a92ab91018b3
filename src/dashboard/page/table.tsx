import type { ComponentChild } from "preact";

/** A value of more characters than this may be broken. */
const LONG = 20;
/** Up to this many columns fit a telephone. */
const FEW_COLUMNS = 3;

export function Table({ columns, rows }: { columns: readonly string[]; rows: readonly (readonly ComponentChild[])[] }) {
  return (
    <div class="table">
      <table class={columns.length > FEW_COLUMNS ? "many-columns" : undefined}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index}>
              {row.map((value, at) => (
                <td
                  key={at}
                  data-column={columns[at]}
                  class={typeof value === "string" && value.length > LONG ? "long" : undefined}
                >
                  {value || null}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
