import type { ReactNode } from "react";

interface Bar {
  label: ReactNode;
  value: number;
  shown: string;
}

/** A bar chart that is also a table. */
export function Bars({
  bars,
  most = Math.max(...bars.map((bar) => bar.value)),
}: {
  bars: Bar[];
  most?: number;
}) {
  return (
    <table className="bars">
      <tbody>
        {bars.map(({ label, value, shown }, index) => (
          <tr key={index}>
            <th scope="row">{label}</th>
            <td>
              <div className="track">
                <div style={{ width: `${most > 0 ? (100 * value) / most : 0}%` }} />
              </div>
            </td>
            <td>{shown}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
