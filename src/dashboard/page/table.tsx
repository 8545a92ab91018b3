import type { ComponentChild } from "preact";

/** A value of more characters than this may be broken. */
const LONG = 20;
/** Up to this many columns fit a telephone. */
const FEW_COLUMNS = 3;

/** A browser breaks a line at no colon, slash or underscore by itself, and then breaks a name in mid-word. */
const withBreaks = (text: string) =>
  text.split(/(?<=[:/_@])(?=\w)/).flatMap((piece, at) => (at > 0 ? [<wbr key={at} />, piece] : piece));

const Cell = ({ column, value }: { column: string | undefined; value: ComponentChild }) =>
  typeof value === "string" && value.length > LONG ? (
    <td data-column={column} class="long">
      {withBreaks(value)}
    </td>
  ) : (
    <td data-column={column}>{value || null}</td>
  );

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
                <Cell key={at} column={columns[at]} value={value} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
