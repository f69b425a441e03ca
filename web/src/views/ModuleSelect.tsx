import { edit, store } from "../state/store.ts";

/** Chooses among a script's modules, where it has several. */
export function ModuleSelect() {
  const script = store.report.value?.script;
  if (!script || script.modules.length < 2) return null;
  const wanted = store.input.value.moduleName ?? "";
  return (
    <select
      aria-label="Module of the script"
      value={script.modules.includes(wanted) ? wanted : script.module}
      onChange={({ currentTarget }) => edit({ moduleName: currentTarget.value })}
    >
      {script.modules.map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
}
