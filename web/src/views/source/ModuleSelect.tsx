import { edit, store } from "../../state/store.ts";

/** Chooses among a script's modules, where it has several. */
export function ModuleSelect({ isSecond = false }) {
  const field = isSecond ? "secondModuleName" : "moduleName";
  const script = store.report.value?.[isSecond ? "secondScript" : "script"];
  if (!script || script.modules.length < 2) return null;
  const wanted = store.input.value[field] ?? "";
  return (
    <p class="offer">
      <span>The script has {script.modules.length} modules</span>
      <select
        aria-label={`Module of the ${isSecond ? "second " : ""}script`}
        value={script.modules.includes(wanted) ? wanted : script.module}
        onChange={({ currentTarget }) => edit({ [field]: currentTarget.value })}
      >
        {script.modules.map((name) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </p>
  );
}
