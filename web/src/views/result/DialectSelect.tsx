import { DIALECTS } from "../../../../wasm/src/types.ts";
import { store } from "../../state/store.ts";
import { readView } from "../../state/view.ts";

export function DialectSelect() {
  const chosen = store.dialect.value;
  const report = store.report.value;
  if (store.shownLanguage.value === "relay") return null;
  return (
    <label>
      <span>Dialect</span>
      <select
        aria-label="Dialect"
        title="The release of TVM whose spelling is printed"
        value={chosen}
        onChange={({ currentTarget }) => {
          store.dialect.value = readView({ dialect: currentTarget.value }).dialect;
        }}
      >
        <option value="">{report?.ok ? `As input (${report.dialect})` : "As input"}</option>
        {DIALECTS.map((dialect) => (
          <option key={dialect} value={dialect}>
            TVM {dialect}
          </option>
        ))}
      </select>
    </label>
  );
}
